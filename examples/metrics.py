"""Print three days of a simulated web service's metrics, one row a minute, as CSV."""

import numpy as np

DAY = 1440
random = np.random.default_rng(0)
requests = cpu = queue = db_time = latency = 0.0

print("time,period,requests,cpu,queue,db_time,latency")
for minute in range(3 * DAY):
    noise = random.standard_normal(5)
    # On the second day, a release makes the database feel the queue.
    is_released = minute >= DAY
    # On the third, from 14:00 to 18:00, the database is slow.
    is_incident = 14 * 60 <= minute - 2 * DAY < 18 * 60

    db_time = 0.4 * db_time + 0.5 * queue * is_released + 1.5 * is_incident + noise[0]
    queue = 0.5 * queue + 0.6 * cpu + noise[1]
    requests = 0.6 * requests + 2 * np.sin(2 * np.pi * minute / DAY) + noise[2]
    cpu = 0.3 * cpu + 0.7 * requests + noise[3]
    latency = 0.2 * latency + 0.5 * queue + 0.8 * db_time + noise[4]

    time = np.datetime64("2025-03-03T00:00") + minute
    values = (f"{50 + value:.2f}" for value in (requests, cpu, queue, db_time, latency))
    print(time, "incident" if is_incident else "normal", *values, sep=",")
