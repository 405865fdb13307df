from bt._absent import absent_function

associative_scan = absent_function("_higher_order_ops.associative_scan")
