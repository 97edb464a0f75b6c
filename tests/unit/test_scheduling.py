import asyncio
import threading

import pytest

from meritmem.transport.asgi import gateway_event
from meritmem.transport.scheduling import Scheduler

SEARCH = "/v1/retrieve"


def call(path=SEARCH, connection=1, key="a", body=b"{}"):
    return gateway_event("POST", path, "", {"authorization": key}, body), connection


def last_ran_on_the_loop(calls, status=200, has_remote_models=False):
    def handler(_):
        return {"statusCode": status, "thread": threading.current_thread()}

    async def send_all():
        scheduler = Scheduler(handler, has_remote_models=has_remote_models)
        return [await scheduler(*it) for it in calls]

    return asyncio.run(send_all())[-1]["thread"] is threading.current_thread()


def test_a_lone_agents_loop_skips_the_pool():
    loop = [call(), call("/api/v2/containers/shop/agent/writeback"), call("/v1/outcomes")]
    assert all(last_ran_on_the_loop([*loop, again]) for again in loop)


@pytest.mark.parametrize(
    ("calls", "options"),
    [
        ([call()], {}),
        ([call("/v1/outcomes"), call()], {}),
        ([call(), call(key="b")], {}),
        ([call(), call(connection=2), call()], {}),
        ([call(), call(body=b" " * 5000)], {}),
        ([call("/v1/workspaces/shop/evaluations")] * 2, {}),
        ([call()] * 2, {"status": 422}),
        ([call()] * 2, {"has_remote_models": True}),
    ],
)
def test_a_call_that_may_be_slow_or_has_company_goes_to_the_pool(calls, options):
    assert not last_ran_on_the_loop(calls, **options)
