"""The HTTP API as a handler of API Gateway events. Lambda and the local server both run this."""

import importlib
import re
import threading
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver, Response
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2

from meritmem.contract.base import Body, SnakeReply
from meritmem.contract.errors import ApiError, invalid
from meritmem.contract.fields import ID_IN_FIELD
from meritmem.contract.mounts import MOUNTS, Mount
from meritmem.contract.operations import OPERATIONS, PATH_FIELD, Operation
from meritmem.service.app import App
from meritmem.service.call import Trace
from meritmem.service.dispatch import dispatch
from meritmem.transport.events import bearer_token, error_response, json_body, json_response
from meritmem.transport.observe import Observer

Serve = Callable[[APIGatewayProxyEventV2, dict[str, str], Trace], Response[Any]]


class _Resolver(APIGatewayHttpResolver):
    def resolve(self, event: Mapping[str, Any], context: Any) -> dict[str, Any]:
        # Powertools keeps the event on its base class, where the local server's threads would share it.
        self.current_event = APIGatewayProxyEventV2(dict(event))
        return super().resolve(event, context)

    @staticmethod
    def _compile_regex(rule: str, base_regex: str = "") -> re.Pattern[str]:
        """The gateway hands over a decoded path, so a field may hold any character."""
        return re.compile(PATH_FIELD.sub(lambda it: f"(?P<{it[1]}>{'.' if it[2] else '[^/]'}+)", rule) + r"\Z")


class HttpApi:
    """Serves one function's routes or, with no function named, all of them."""

    def __init__(self, app: App, observer: Observer, function: str | None = None) -> None:
        self._app = app
        self._observer = observer
        self._function = function
        self._threads = threading.local()

    def __call__(self, event: dict[str, Any], context: Any = None) -> dict[str, Any]:
        if not hasattr(self._threads, "resolver"):
            self._threads.resolver = self._new_resolver()
        response: dict[str, Any] = self._threads.resolver.resolve(event, context)
        return response

    def _new_resolver(self) -> _Resolver:
        resolver = _Resolver()

        def add(methods: tuple[str, ...], path: str, name: str, serve: Serve) -> None:
            resolver.route(path, list(methods))(
                lambda **fields: self._answer(name, serve, resolver.current_event, fields)
            )

        for operation in OPERATIONS:
            if self._function in (None, operation.function):
                add((operation.method,), operation.path, operation.name, partial(self._operate, operation))
        for mount in MOUNTS:
            if self._function in (None, mount.function):
                # People type these addresses, and often end them with a slash.
                for path in (mount.path, f"{mount.path}/"):
                    add(mount.methods, path, mount.module, partial(self._pass_to, mount))
        resolver.not_found(lambda _: _no_route(resolver.current_event))
        return resolver

    def _answer(self, name: str, serve: Serve, event: APIGatewayProxyEventV2, fields: dict[str, str]) -> Response[Any]:
        started, fault = time.perf_counter(), None
        trace = Trace(ids={"request_id": event["requestContext"].get("requestId", "")})
        try:
            response = serve(event, fields, trace)
        except ApiError as error:
            response, fault = error_response(error), error.__cause__ if error.status >= 500 else None
            trace.ids["error_code"] = error.code
        except Exception as error:
            message = f"The service failed. Its log has the cause under the request id {trace.ids['request_id']}."
            response, fault = error_response(ApiError(500, "INTERNAL_ERROR", message)), error
        self._observer.call(name, response.status_code, time.perf_counter() - started, trace, fault)
        return response

    def _operate(
        self,
        operation: Operation[Body, SnakeReply],
        event: APIGatewayProxyEventV2,
        path: dict[str, str],
        trace: Trace,
    ) -> Response[str]:
        reply = dispatch(self._app, operation, bearer_token(event), lambda: _fields(operation, event, path), trace)
        return json_response(reply.status_code, reply.json_text)

    def _pass_to(
        self, mount: Mount, event: APIGatewayProxyEventV2, path: dict[str, str], trace: Trace
    ) -> Response[Any]:
        response: Response[Any] = importlib.import_module(f"meritmem.transport.{mount.module}").serve(
            self._app, event, path, trace
        )
        return response


def _fields(operation: Operation[Body, Any], event: APIGatewayProxyEventV2, path: dict[str, str]) -> dict[str, Any]:
    fields: dict[str, Any] = dict(event.query_string_parameters)
    if operation.has_body:
        if fields:
            raise invalid("query", "this route takes its fields in the body")
        fields = json_body(event)
    for name, value in path.items():
        if fields.get(name) is None:
            fields[name] = value
        elif fields[name] != value and value != ID_IN_FIELD:
            raise invalid(name, "this differs from the one in the path; send it once")
    return fields


def _no_route(event: APIGatewayProxyEventV2) -> Response[str]:
    methods = sorted({it.method for it in OPERATIONS if _Resolver._compile_regex(it.path).match(event.path)})
    if not methods:
        return error_response(ApiError(404, "ROUTE_NOT_FOUND", "No such route. /openapi.json lists them."))
    response = error_response(ApiError(405, "METHOD_NOT_ALLOWED", f"This route takes {' or '.join(methods)}."))
    response.headers["Allow"] = ", ".join(methods)
    return response
