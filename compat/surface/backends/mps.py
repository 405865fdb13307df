from bt._absent import never

is_available = is_built = never
