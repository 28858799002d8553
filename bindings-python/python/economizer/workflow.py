"""Stand-alone rules for multi-agent pipelines. Their data types are in `economizer` itself."""

from ._native import Pipeline as Pipeline
from ._native import check_fingerprint as check_fingerprint
from ._native import cut_evidence as cut_evidence
from ._native import design_fingerprint as design_fingerprint
from ._native import find_lost_edits as find_lost_edits
from ._native import inject_design as inject_design
from ._native import missing_sections as missing_sections
from ._native import read_failure_report as read_failure_report
from ._native import read_handoff as read_handoff
from ._native import route_failure as route_failure
from ._native import route_task as route_task
from ._native import write_failure_report as write_failure_report
from ._native import write_handoff as write_handoff
