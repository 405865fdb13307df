from bt._absent import absent_class

TransformGetItemToIndex = absent_class("_dynamo._trace_wrapped_higher_order_op.TransformGetItemToIndex")
