"""`run`: a command behind a pseudo-terminal or pipes, with its output analysed on the side.

There are four processes:

- The `wrapper` passes on the command's `output`, the `keyboard` and signals, and prints `alarms`.
- The `supervisor` is the command's parent.
- The command itself starts in `launch`.
- The `analysis` gets a copy of the output through the `tap`, and answers as `protocol` lays down.
"""
