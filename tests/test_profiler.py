import json

import bt
from bt.profiler import profile, record_function, schedule, tensorboard_trace_handler


def test_time_by_operator():
    x = bt.ones(8, 8, requires_grad=True)
    with profile(record_shapes=True) as profiler, record_function("block"):
        (x @ x @ x).sum().backward()
    rows = {event.key: event for event in profiler.key_averages()}
    assert rows["matmul"].count > 2 and rows["sum"].count == rows["backward"].count == 1
    assert abs(sum(row.self_cpu_time_total for row in rows.values()) - rows["block"].cpu_time_total) < 1e-2
    assert "[[8, 8], [8, 8]]" in profiler.key_averages(True).table(sort_by="cpu_time_total")


def test_a_schedule_saves_each_cycle(tmp_path):
    cycles = schedule(wait=1, warmup=1, active=2, repeat=2)
    with profile(schedule=cycles, on_trace_ready=tensorboard_trace_handler(tmp_path)) as profiler:
        for _ in range(10):
            bt.ones(1)
            profiler.step()
    traces = [json.loads(path.read_text())["traceEvents"] for path in tmp_path.iterdir()]
    assert [[span["name"] for span in trace] for trace in traces] == [["ones", "ones"]] * 2
