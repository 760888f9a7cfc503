"""Send news as OpenTelemetry events. The SDK takes its configuration from this process's environment."""

import os

from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.logs import SeverityNumber
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import InMemoryLogRecordExporter, LogRecordExportResult, SimpleLogRecordProcessor
from opentelemetry.sdk.resources import OTELResourceDetector, Resource

from loopwarden.exports.destinations import otel_receiver
from loopwarden.exports.news import News

_NANOSECONDS = 1e9  # in a second


def send(news: list[News]) -> list[str]:
    """Return what went wrong."""
    # The SDK's processors keep an export's result to themselves, so we gather the records and export them here.
    gathered = InMemoryLogRecordExporter()
    provider = LoggerProvider(Resource.create({"service.name": "loopwarden"}).merge(OTELResourceDetector().detect()))
    provider.add_log_record_processor(SimpleLogRecordProcessor(gathered))
    logger = provider.get_logger("loopwarden")
    for each in news:
        severity = SeverityNumber.WARN if each.urgent else SeverityNumber.INFO
        logger.emit(
            event_name=f"loopwarden.{each.kind}",
            timestamp=int(each.time * _NANOSECONDS),
            severity_number=severity,
            severity_text=severity.name,
            body=each.text,
            attributes={f"loopwarden.{name}": fact for name, fact in each.facts.items()},
        )
    records = gathered.get_finished_logs()
    if not records or OTLPLogExporter().export(records) is LogRecordExportResult.SUCCESS:
        return []
    return [f"events did not reach {otel_receiver(os.environ)}: it is down, slow or refuses them"]
