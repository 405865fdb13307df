"""Downloading models is not implemented."""

from bt._absent import absent_function

load, load_state_dict_from_url, download_url_to_file, get_dir, set_dir = (
    absent_function(f"hub.{name}", "download the file first, and read it with torch.load")
    for name in ("load", "load_state_dict_from_url", "download_url_to_file", "get_dir", "set_dir")
)
