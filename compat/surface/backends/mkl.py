from bt._absent import never

is_available = never
