"""From a batch's trials to its figures and verdicts. docs/reports.md defines each of them."""

from core.report.build import Report

build_report = Report

__all__ = ["Report", "build_report"]
