from bt._absent import never

is_available = never
enabled = deterministic = False
