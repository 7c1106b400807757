"""Long passages of the PRD. Items and sessions quote the same ones many times over, so each paragraph is kept once."""

import json


class Texts:
    def __init__(self) -> None:
        self._paragraphs: dict[str, int] = {}
        self._references: dict[str, str] = {}

    def refer(self, text: str) -> str:
        """Runs of paragraphs, such as `0-4 9-9`, from which report.js puts the text together."""
        if text not in self._references:
            runs: list[list[int]] = []
            for paragraph in text.strip("\n").split("\n\n"):
                number = self._paragraphs.setdefault(paragraph, len(self._paragraphs))
                if runs and runs[-1][1] == number - 1:
                    runs[-1][1] = number
                else:
                    runs.append([number, number])
            self._references[text] = " ".join(f"{first}-{last}" for first, last in runs)
        return self._references[text]

    def as_json(self) -> str:
        return json.dumps(list(self._paragraphs), ensure_ascii=False)
