"""Builds Spark event logs whose truth follows from their construction."""

import heapq
import json

START = 1_700_000_000_000


class Log:
    """Stages run on the slots that are free first, as Spark would run them. Times are in ms."""

    def __init__(self, hosts=("a",), cores=4, version="3.5.5", name="made-up", **settings):
        self.events, self.now, self.ids = [], 1000, {"stage": 0, "task": 0}
        self.hosts = hosts
        self.slots = [(0, executor) for executor in range(len(hosts)) for _ in range(cores)]
        properties = {"spark.master": "yarn"} | {
            "spark." + key.replace("_", "."): value for key, value in settings.items()
        }
        self.add("LogStart", {"Spark Version": version})
        self.add("EnvironmentUpdate", {"Spark Properties": properties})
        self.add("ApplicationStart", {"App Name": name, "App ID": name, "Timestamp": START})
        for executor, host in enumerate(hosts):
            info = {"Host": host, "Total Cores": cores}
            added = {"Timestamp": START + 500, "Executor ID": str(executor), "Executor Info": info}
            self.add("ExecutorAdded", added)
        self.stage([50] * len(self.slots))  # warms every executor

    def add(self, event, fields):
        self.events.append({"Event": f"SparkListener{event}"} | fields)

    def task(self, stage, index, executor, launch, ms, metrics=None, reason="Success", **info):
        self.ids["task"] += 1
        info = {
            "Task ID": self.ids["task"],
            "Index": index,
            "Attempt": 0,
            "Launch Time": START + launch,
            "Finish Time": START + launch + ms,
            "Executor ID": str(executor),
            "Host": self.hosts[executor],
        } | info
        self.add(
            "TaskEnd",
            {
                "Stage ID": stage,
                "Stage Attempt ID": 0,
                "Task End Reason": {"Reason": reason},
                "Task Info": info,
                "Task Metrics": {"Executor Run Time": ms} | (metrics or {}),
            },
        )

    def stage(self, durations, records=None, slowdown=None, description=None, at=None, more=None):
        """One job of one stage. With `at`, it runs beside the last, as from another thread."""
        stage, start = self.ids["stage"], self.now if at is None else at
        self.ids["stage"] += 1
        info = {
            "Stage ID": stage,
            "Stage Attempt ID": 0,
            "Stage Name": f"count at job.py:{stage + 10}",
            "Number of Tasks": len(durations),
            "Submission Time": START + start,
        }
        properties = {"spark.job.description": description} if description else {}
        job = {"Job ID": stage, "Stage IDs": [stage], "Properties": properties}
        self.add("JobStart", job | {"Submission Time": START + start, "Stage Infos": [info]})
        self.add("StageSubmitted", {"Stage Info": info})
        end = start
        for index, ms in enumerate(durations):
            free, executor = heapq.heappop(self.slots)
            launch, ms = max(free, start), ms * (slowdown or {}).get(self.hosts[executor], 1)
            read = (
                {"Total Records Read": records[index], "Local Bytes Read": 100} if records else {}
            )
            self.task(stage, index, executor, launch, ms, {"Shuffle Read Metrics": read})
            heapq.heappush(self.slots, (launch + ms, executor))
            end = max(end, launch + ms)
        end = more(stage, start) if more else end
        self.add("StageCompleted", {"Stage Info": info | {"Completion Time": START + end}})
        result = {"Result": "JobSucceeded"}
        self.add("JobEnd", {"Job ID": stage, "Completion Time": START + end, "Job Result": result})
        self.now = max(self.now, end + 10)
        return self

    def pause(self, ms):
        self.now += ms
        return self

    def write(self, path, ended=True):
        end = [{"Event": "SparkListenerApplicationEnd", "Timestamp": START + self.now}]
        path.write_text("".join(json.dumps(event) + "\n" for event in self.events + end * ended))
        return path
