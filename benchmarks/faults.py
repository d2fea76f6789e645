"""Mixed jobs under random SIGKILLs: does each end exactly once, with the undisturbed answer?

Then come the trials of `benchmarks.hazards`, of which the full disk needs the right to mount.

Usage: python -m benchmarks.faults [JOBS [KILLS]], by default 2,000 and 20; or name the trials to
run. Settings are the defaults. The exit status is 1 if any job is lost, repeated, failed or wrong.
"""

import contextlib
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil

from benchmarks.hazards import TRIALS
from tests.running import Service, eventually, free_port
from tests.service.support import metric, undisturbed
from tests.service.workloads import SMALL, answer, hidden_factor, long_bootstrap

PARTS = ("pool", "worker", "api", "redis", "all")
SECONDS_BETWEEN_KILLS = 6
# Each is (share, kind, request).
MIX = [
    (30, "discover", SMALL),
    (20, "discover", SMALL | {"method": {"name": "ges"}}),
    (20, "discover", SMALL | {"method": {"name": "boss"}}),
    (10, "compare", {"input": SMALL["input"]}),
    (10, "bootstrap", SMALL | {"resamples": 50}),
    (5, "monte-carlo", {"replications": 10}),
    (3, "discover", hidden_factor(17)),
    (2, "bootstrap", long_bootstrap(500)),
]


def submit_all(url, plan, seconds):
    """Spread the submissions over `seconds`, retrying each under its key until it is accepted."""
    began, ids = time.monotonic(), []
    with httpx.Client(base_url=url, timeout=30, trust_env=False) as client:
        for index, choice in enumerate(plan):
            time.sleep(max(0, began + seconds * index / len(plan) - time.monotonic()))
            _, kind, request = MIX[choice]

            def accepted(kind=kind, request=request, key=str(index)):
                response = client.post(
                    f"/v1/{kind}", json=request, headers={"Idempotency-Key": key}
                )
                return response.status_code == 202 and response.json()["id"]

            ids.append(eventually(accepted, 120))
    return ids


def under_kills(jobs=2000, kills=20):
    chance = random.Random(0)
    plan = chance.choices(range(len(MIX)), [share for share, _, _ in MIX], k=jobs)
    victims = chance.sample(PARTS * kills, kills)
    expected = [undisturbed(kind, request) for _, kind, request in MIX]
    port, pauses = free_port(), []

    with contextlib.ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        service = stack.enter_context(Service(directory, port=port))
        pool = stack.enter_context(ThreadPoolExecutor(1))
        submitted = pool.submit(submit_all, service.url, plan, kills * (SECONDS_BETWEEN_KILLS + 1))
        for victim in victims:
            time.sleep(chance.uniform(0.5, 1.5) * SECONDS_BETWEEN_KILLS)
            began = time.monotonic()
            if victim == "all":
                service.process.kill()
                service = stack.enter_context(Service(directory, port=port))
            else:
                parts = service.parts(victim)
                running = [part for part in parts if part.status() == psutil.STATUS_RUNNING]
                chance.choice(running or parts).kill()
            eventually(lambda s=service: s.client.get("/readyz").is_success, 60)
            pauses.append(time.monotonic() - began)

        ids = submitted.result()
        ended = [service.job(job_id, wait=80) for job_id in ids]
        right = sum(
            answer(job["result"]) == expected[i] for job, i in zip(ended, plan, strict=True)
        )
        endings = sum(
            metric(service, f'sepset_jobs_total{{kind="{kind}",status="{status}"}}')
            for kind in {kind for _, kind, _ in MIX}
            for status in ("succeeded", "failed", "cancelled")
        )
        rerun = metric(service, "sepset_units_lost_total")

    failures = Counter(job["error"]["code"] for job in ended if job["error"])
    killed = ", ".join(f"{part} {count}" for part, count in Counter(victims).most_common())
    print(f"| Kills | {killed} |")
    print(f"| Jobs accepted | {len(set(ids)):,} |")
    print(f"| Endings recorded | {endings:,.0f} |")
    print(f"| Jobs with the undisturbed answer | {right:,} |")
    print(f"| Jobs failed, by code | {dict(failures) or 'none'} |")
    print(f"| Units of work lost and run again | {rerun:.0f} |")
    print(f"| Longest time from a kill until ready | {max(pauses):.1f} s |")
    return len(set(ids)) == endings == right == jobs


def main(*arguments):
    print("| Measure | Result |\n|---|---|")
    named = [name for name in arguments if name in TRIALS]
    is_right = bool(named) or under_kills(*map(int, arguments))
    for name in named or TRIALS:
        with tempfile.TemporaryDirectory() as directory:
            for label, figure in TRIALS[name](Path(directory)):
                print(f"| {label} | {figure} |", flush=True)
    sys.exit(0 if is_right else 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
