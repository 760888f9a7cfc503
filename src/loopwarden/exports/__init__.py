"""Tell someone who is not there: messages, OpenTelemetry events, and reports to BB.

Only `otlp` and `notifying` import a library, and hooks import neither.
"""
