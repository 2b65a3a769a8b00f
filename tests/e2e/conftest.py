"""Set-up for the whole run."""

import signal

# Background jobs and nohup ignore these, and every program under test would inherit that.
for name in ("SIGHUP", "SIGQUIT", "SIGTSTP"):
    signal.signal(signal.Signals[name], signal.SIG_DFL)
signal.signal(signal.SIGINT, signal.default_int_handler)
