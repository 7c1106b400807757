from tests.runner.scripted import posix_only
from tests.sandbox import BORROW, LIST


def with_scripts(project):
    project.write("planner.toml", 'checks = ["sh gate.sh"]')
    for name in ("gate.sh", "own.sh", "app.sh"):
        project.write(name, "true\n")
    project.json("edit", LIST, "--check", "sh own.sh")
    project.commit()


def changed_tests(project, name):
    return project.json("show", name)["proof"]["changed_tests"]


@posix_only
def test_a_run_flags_the_scripts_of_the_checks_that_it_ran(shed):
    with_scripts(shed)
    ran = shed.json("run", "--max", 2, "--command", "echo : | tee -a gate.sh own.sh app.sh")
    assert any(LIST in warning and "own.sh" in warning for warning in ran["warnings"])
    shed.write("planner.toml", 'checks = ["sh app.sh"]')
    assert (changed_tests(shed, LIST), changed_tests(shed, BORROW)) == (["gate.sh", "own.sh"], ["gate.sh"])


def test_work_that_a_person_marked_is_flagged_by_its_present_checks(shed):
    with_scripts(shed)
    for name in ("gate.sh", "own.sh", "app.sh"):
        shed.write(name, "exit 0\n")
    shed.json("mark", LIST, "done")
    shed.commit()
    assert changed_tests(shed, LIST) == ["gate.sh", "own.sh"]
