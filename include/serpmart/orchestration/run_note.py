"""A run's summary as its note, which Airflow shows at the top of the run's page."""

import re

_LONGEST_NOTE = 1000  # the size of Airflow's column
_LONGEST_LINE = 400
_FOOTER = "The whole summary is in the log of report."
_OUR_PART = re.compile(rf"(`[^`\n]*`\s+)*{re.escape(_FOOTER)}")


def with_summary(note: str | None, summary: str) -> str | None:
    """The note with as many of the summary's lines as fit, in place of earlier ones. What a person wrote stays."""
    own = _OUR_PART.sub("", note or "").strip()
    ending, shown = f"{_FOOTER}\n\n{own}".strip(), ""
    for line in summary.splitlines():
        text = " ".join(line.replace("`", "'").split())
        # As code, so that a file's name is never read as Markdown.
        paragraph = f"`{text[:_LONGEST_LINE]}{'…' * (len(text) > _LONGEST_LINE)}`\n\n"
        if len(shown + paragraph + ending) > _LONGEST_NOTE:
            break
        shown += paragraph
    return shown + ending if shown else own or None
