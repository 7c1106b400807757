"""Every failure that planner reports: a stable code, the cause and the cure."""

MAY_NEED_AN_UPGRADE = "It may come from a newer planner, so this one may need an upgrade."


class PlannerError(Exception):
    exit_code = 1

    def __init__(self, code: str, message: str, hint: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.hint = hint

    def as_json(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message, "hint": self.hint}


class UsageError(PlannerError):
    """The request itself is malformed."""

    exit_code = 2

    def __init__(self, message: str, hint: str, code: str = "usage") -> None:
        super().__init__(code, message, hint)


class SessionFileError(PlannerError):
    """A file could not be read, understood or written."""

    def __init__(self, code: str, message: str, hint: str, *, path: str, operation: str = "read") -> None:
        super().__init__(code, message, hint)
        self.path = path
        self.operation = operation

    def as_json(self) -> dict[str, str]:
        return super().as_json() | {"path": self.path, "operation": self.operation}
