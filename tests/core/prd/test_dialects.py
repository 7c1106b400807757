import pytest

from planner.core.draft.outline import draft_backlog
from planner.core.prd.dialects import as_markdown
from planner.core.prd.parse import parse
from planner.core.prd.targets import Selectors

MARKDOWN = """\
# Kiln Club

## 1. Overview

Potters share two kilns.

## 2. Features

- FR-1: Book a kiln_slot - for 12 hours.
  - Slots start on the hour.
- [x] Join the queue.

## 3. Billing

1. The system must charge by weight.
2. The system must mail receipt #12.

## 4. Non-goals

- Card payments.
"""

EXPORTED = r"""# **Kiln Club**

## **1\. Overview** {#1.-overview}

Potters share two kilns.

## **2\. Features** {#2.-features}

\- **FR\-1**: Book a kiln\_slot \- for 12 hours.
  \- Slots start on the hour.
\- \[x\] Join the queue.

#{space}

## **3\. Billing**  {#3.-billing}

1\. The system must charge by weight.
2\. The system must mail receipt \#12.

## **4\. Non-goals** {#4.-non-goals}

\- Card payments.

[image1]: <data:image/png;base64,AAAA>
""".replace("{space}", " ")

ASCIIDOC = """\
= Kiln Club
:toc: left

== Overview

Potters share two kilns.

// Agreed in May
[[features]]
== Features

* FR-1: Book a kiln_slot - for 12 hours.
** Slots start on the hour.
* [x] Join the queue.

== Billing

. The system must charge by weight.
. The system must mail receipt #12.

== Non-goals

* Card payments.
"""


def drafted(text):
    backlog = draft_backlog(parse(text))[0]
    return [(item.title, item.status, item.parent.title) for item in backlog.subtasks()]


@pytest.mark.parametrize("text", [EXPORTED, ASCIIDOC], ids=["export", "asciidoc"])
def test_a_dialect_gives_the_draft_that_its_markdown_would(text):
    assert len(drafted(MARKDOWN)) >= 3
    assert drafted(text) == drafted(MARKDOWN)
    assert as_markdown(text).count("\n") == text.count("\n")


def test_a_selector_counts_what_markdown_sees_in_the_export():
    (target,) = Selectors(parse(EXPORTED)).resolve("h2.2")
    assert target.section.name == "Billing"
    assert not [unit for unit in parse(EXPORTED).units if unit.block.startswith("list") or "base64" in unit.text]


def test_a_listing_in_asciidoc_holds_no_headings():
    document = parse("= Kiln\n\n== Prices\n\n[source,sh]\n----\n# by weight\n== 3\n----\n\n== Queue\n\nJoin it.\n")
    assert [section.title for section in document.sections[1:]] == ["Kiln", "Prices", "Queue"]


@pytest.mark.parametrize(
    "text", [MARKDOWN, "# Kiln\n\n```\n\\- a\n# \n```\n", "# Kiln\n\nWrite headings so:\n\n```\n== Prices\n```\n"]
)
def test_markdown_and_its_code_stay_as_they_are(text):
    assert as_markdown(text) == text
