"""Nested tensors are not implemented."""

from bt._absent import absent_function

nested_tensor, as_nested_tensor, to_padded_tensor = (
    absent_function(f"nested.{name}", "pad the sequences with nn.utils.rnn.pad_sequence")
    for name in ("nested_tensor", "as_nested_tensor", "to_padded_tensor")
)
