"""One HTML page, which works offline, for reading the senses of a model."""

from sawe.report.page import write_report

__all__ = ["write_report"]
