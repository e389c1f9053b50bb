"""Every format. Where two could start at the same line, the earlier one is taken."""

from tailbook.formats.block import Block
from tailbook.formats.collected.samples import Samples
from tailbook.formats.collected.trace import Trace
from tailbook.formats.observers.bpf.bcc import BccHistograms
from tailbook.formats.observers.bpf.bpftrace_json import BpftraceJson
from tailbook.formats.observers.bpf.bpftrace_text import BpftraceText
from tailbook.formats.observers.bpf.iops_lines import IopsLines
from tailbook.formats.observers.bpf.query_lines import QueryLines
from tailbook.formats.observers.go_trace import GoTrace
from tailbook.formats.observers.iostat.json_output import IostatJson
from tailbook.formats.observers.iostat.text_output import IostatText
from tailbook.formats.observers.iotop import Iotop
from tailbook.formats.observers.monitors.datadog import DatadogReply
from tailbook.formats.observers.monitors.prometheus import Prometheus
from tailbook.formats.observers.monitors.prometheus_query import PrometheusReply
from tailbook.formats.observers.schedstat import Schedstat
from tailbook.formats.observers.syscalls.perf_trace import PerfTrace
from tailbook.formats.observers.syscalls.strace_log import StraceLog
from tailbook.formats.observers.syscalls.strace_summary import StraceSummary
from tailbook.formats.tables.plain import PlainTable
from tailbook.formats.tools.cockroach.histograms import WorkloadHistograms
from tailbook.formats.tools.cockroach.workload import WorkloadJson, WorkloadText
from tailbook.formats.tools.custom import CustomLine
from tailbook.formats.tools.explain import ExplainJson, ExplainText
from tailbook.formats.tools.fio.hist_log import FioHistLog
from tailbook.formats.tools.fio.json_report import FioJson
from tailbook.formats.tools.fio.log import FioLog
from tailbook.formats.tools.fio.terse_report import FioTerse
from tailbook.formats.tools.fio.text_report import FioText
from tailbook.formats.tools.go.bench import GoBench
from tailbook.formats.tools.go.benchstat import BenchstatCsv, BenchstatText
from tailbook.formats.tools.hdr.log import HdrLog
from tailbook.formats.tools.hdr.percentiles import HdrPercentiles
from tailbook.formats.tools.pgbench.aggregate import PgbenchAggregate
from tailbook.formats.tools.pgbench.log import PgbenchLog
from tailbook.formats.tools.pgbench.progress import PgbenchProgress
from tailbook.formats.tools.pgbench.summary import PgbenchSummary
from tailbook.formats.tools.psql_timing import PsqlTiming
from tailbook.formats.tools.sysbench import Sysbench
from tailbook.formats.tools.wrk import Wrk
from tailbook.formats.tools.ycsb import YcsbReport, YcsbStatus

FORMATS: tuple[type[Block], ...] = (
    CustomLine,
    Samples,
    Trace,
    FioJson,
    FioHistLog,
    FioLog,
    PgbenchSummary,
    PgbenchProgress,
    PgbenchLog,
    PgbenchAggregate,
    FioText,
    FioTerse,
    PsqlTiming,
    ExplainJson,
    ExplainText,
    Sysbench,
    YcsbReport,
    YcsbStatus,
    WorkloadText,
    WorkloadJson,
    WorkloadHistograms,
    GoBench,
    BenchstatText,
    BenchstatCsv,
    Schedstat,
    BpftraceText,
    BpftraceJson,
    BccHistograms,
    QueryLines,
    IopsLines,
    StraceSummary,
    StraceLog,
    PerfTrace,
    IostatText,
    IostatJson,
    Iotop,
    HdrLog,
    Wrk,
    HdrPercentiles,
    Prometheus,
    PrometheusReply,
    DatadogReply,
    GoTrace,
    PlainTable,
)
