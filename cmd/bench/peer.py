"""The benchmark's jobs on in-memory APScheduler 3. Arguments: URL ZONE COUNT FIRST SPREAD start|daemon."""

import http.client
import json
import os
import signal
import sys
from datetime import datetime

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.cron import CronTrigger

url, zone, count, first, spread, command = sys.argv[1:]


def post(job):
    connection = http.client.HTTPConnection(url.removeprefix("http://"))
    body = json.dumps({"job": job, "text": "Hello from " + job}).encode()
    connection.request("POST", "/", body, {"Content-Type": "application/json"})
    connection.getresponse().read()
    connection.close()


# By default a job that waits over a second for a thread is dropped.
scheduler = BackgroundScheduler(timezone=zone, job_defaults={"misfire_grace_time": None})
for i in range(int(count)):
    due = datetime.fromtimestamp(int(first) + i % int(spread), scheduler.timezone)
    trigger = CronTrigger(hour=due.hour, minute=due.minute, second=due.second, timezone=scheduler.timezone)
    name = "job-%06d" % i
    scheduler.add_job(post, trigger, args=[name], id=name)
scheduler.start()

if command == "daemon":
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    print("daemon started", file=sys.stderr, flush=True)
    signal.pause()
os._exit(0)  # the interpreter's teardown is no part of a start
