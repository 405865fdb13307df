"""Export to ONNX is not implemented."""

from bt._absent import absent_function, never

is_in_onnx_export = never
export = absent_function("onnx.export", "save the state_dict, and export it from PyTorch")
