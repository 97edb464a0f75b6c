"""The table interface on DynamoDB."""

import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from meritmem.meanwhile import about_to_wait
from meritmem.storage.retry import attempts
from meritmem.storage.table import (
    ABSENT,
    FORMAT,
    KEY_NAMES,
    ConditionFailedError,
    Delete,
    NewerFormatError,
    Put,
    Row,
    RowKey,
    StoreUnavailableError,
    TableName,
    Write,
    all_independent,
)

EXPIRY_ATTRIBUTE = "expiresAt"
_GETS_PER_BATCH = 100
_DELETES_PER_BATCH = 25
_BUSY = {
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "ThrottlingException",
    "TransactionConflictException",
    "TransactionInProgressException",
}
_BUSY_REASONS = {"TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"}


class DynamoTable:
    transaction_limit = 100

    def __init__(self, client: Any, names: Mapping[TableName, str]) -> None:
        self._client = client
        self._names = names
        self._tables = {name: table for table, name in names.items()}
        self._pool = ThreadPoolExecutor(8)

    def get(self, keys: Sequence[RowKey]) -> list[Row]:
        batches = self._in_parallel(self._get_batch, keys, _GETS_PER_BATCH)
        return [row for batch in batches for row in batch]

    def query(self, prefix: RowKey, *, after: str | None, limit: int, descending: bool = False) -> list[Row]:
        partition_name, sort_name = KEY_NAMES[prefix.table]
        request: dict[str, Any] = {
            "TableName": self._names[prefix.table],
            "ConsistentRead": True,
            "ScanIndexForward": not descending,
            "KeyConditionExpression": "#p = :p",
            "ExpressionAttributeNames": {"#p": partition_name},
            "ExpressionAttributeValues": {":p": {"S": prefix.partition}},
        }
        if prefix.sort:
            request["KeyConditionExpression"] += " AND begins_with(#s, :s)"
            request["ExpressionAttributeNames"]["#s"] = sort_name
            request["ExpressionAttributeValues"][":s"] = {"S": prefix.sort}
        if after is not None:
            request["ExclusiveStartKey"] = _key(prefix._replace(sort=after))
        rows: list[Row] = []
        while len(rows) < limit:
            page = self._call("query", Limit=limit - len(rows), **request)
            rows += [_row(prefix.table, item) for item in page["Items"]]
            if "LastEvaluatedKey" not in page:
                break
            request["ExclusiveStartKey"] = page["LastEvaluatedKey"]
        return rows

    def transact(self, writes: Sequence[Write], *, counter: RowKey | None = None) -> None:
        about_to_wait()
        counting = self._pool.submit(self._add_one, counter) if counter else None
        try:
            if all_independent(writes):
                list(self._pool.map(self._add_row, writes))  # Half the price of a transaction.
            else:
                actions = [self._action(write) for write in writes]
                # One token for all tries, so a try whose answer was lost is not applied again.
                self._call("transact_write_items", TransactItems=actions, ClientRequestToken=str(uuid.uuid4()))
        except _RefusedError as refusal:
            raise ConditionFailedError([writes[position].key for position in refusal.positions]) from None
        finally:
            if counting:
                counting.result()

    def increment(self, counter: RowKey, ceiling: int) -> bool:
        try:
            if ceiling > 0:
                self._add_one(counter, ceiling)
        except _RefusedError:
            return False
        return ceiling > 0

    def delete(self, keys: Sequence[RowKey]) -> None:
        self._in_parallel(self._delete_batch, keys, _DELETES_PER_BATCH)

    def purge(self, now: int) -> None:
        """DynamoDB drops expired rows itself, and keeps deleted data only in backups."""

    def scrub(self) -> None:
        """There are no files to rewrite."""

    def scrub_seconds(self) -> float:
        return 0.0

    def _in_parallel[Result](
        self, send: Callable[[list[RowKey]], Result], keys: Sequence[RowKey], size: int
    ) -> list[Result]:
        distinct = list(dict.fromkeys(keys))
        batches = [distinct[start : start + size] for start in range(0, len(distinct), size)]
        return list(self._pool.map(send, batches) if len(batches) > 1 else map(send, batches))

    def _get_batch(self, keys: list[RowKey]) -> list[Row]:
        wanted: dict[str, Any] = {}
        for key in keys:
            wanted.setdefault(self._names[key.table], {"Keys": [], "ConsistentRead": True})["Keys"].append(_key(key))
        rows: list[Row] = []
        for _ in attempts():
            answer = self._call("batch_get_item", RequestItems=wanted)
            rows += [_row(self._tables[name], item) for name, items in answer["Responses"].items() for item in items]
            left = answer.get("UnprocessedKeys")
            if not left:
                break
            wanted = {name: {"Keys": rest["Keys"], "ConsistentRead": True} for name, rest in left.items()}
        return rows

    def _delete_batch(self, keys: list[RowKey]) -> None:
        wanted: dict[str, list[Any]] = {}
        for key in keys:
            wanted.setdefault(self._names[key.table], []).append({"DeleteRequest": {"Key": _key(key)}})
        for _ in attempts():
            wanted = self._call("batch_write_item", RequestItems=wanted).get("UnprocessedItems", {})
            if not wanted:
                return

    def _add_row(self, put: Put) -> None:
        # The condition keeps a try whose answer was lost from later overwriting a receipt that has been credited.
        with suppress(_RefusedError):
            self._call("put_item", **self._action(replace(put, expected=ABSENT))["Put"])

    def _add_one(self, counter: RowKey, ceiling: int = 2**62) -> None:
        self._call(
            "update_item",
            TableName=self._names[counter.table],
            Key=_key(counter),
            UpdateExpression="SET #f = :format ADD #v :one",
            ConditionExpression="attribute_not_exists(#v) OR #v < :ceiling",
            ExpressionAttributeNames={"#v": "version", "#f": "format"},
            ExpressionAttributeValues={
                ":one": _number(1),
                ":format": _number(FORMAT),
                ":ceiling": _number(ceiling),
            },
        )

    def _action(self, write: Write) -> dict[str, Any]:
        action: dict[str, Any] = {"TableName": self._names[write.key.table]}
        if write.expected is not None:
            action["ExpressionAttributeNames"] = {"#v": "version"}
            action["ConditionExpression"] = "attribute_not_exists(#v)" if write.expected == ABSENT else "#v = :v"
            if write.expected != ABSENT:
                action["ExpressionAttributeValues"] = {":v": _number(write.expected)}
        if not isinstance(write, Put):
            return {"Delete" if isinstance(write, Delete) else "ConditionCheck": action | {"Key": _key(write.key)}}
        item = {"version": _number(write.version), "format": _number(FORMAT), "body": {"B": write.body}}
        if write.expires_at is not None:
            item[EXPIRY_ATTRIBUTE] = _number(write.expires_at)
        return {"Put": action | {"Item": _key(write.key) | item}}

    def _call(self, method: str, **request: Any) -> Any:
        """boto3 retries neither a transaction's conflict nor its cancellation for throttling."""
        for _ in attempts():
            with _retried_when_busy():
                answer = getattr(self._client, method)(**request)
                break
        return answer


class _RefusedError(Exception):
    def __init__(self, positions: list[int]) -> None:
        self.positions = positions


@contextmanager
def _retried_when_busy() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        code = error.response["Error"]["Code"]
        reasons = [reason.get("Code") for reason in error.response.get("CancellationReasons", [])]
        failed = [position for position, reason in enumerate(reasons) if reason == "ConditionalCheckFailed"]
        if failed or code == "ConditionalCheckFailedException":
            raise _RefusedError(failed) from None
        if code not in _BUSY and not _BUSY_REASONS.intersection(reasons):
            raise StoreUnavailableError(f"DynamoDB: {code}.") from error
    except BotoCoreError as error:
        raise StoreUnavailableError(f"DynamoDB: {type(error).__name__}.") from error


def _number(value: int) -> dict[str, str]:
    return {"N": str(value)}


def _key(key: RowKey) -> dict[str, Any]:
    partition_name, sort_name = KEY_NAMES[key.table]
    return {partition_name: {"S": key.partition}, sort_name: {"S": key.sort}}


def _row(table: TableName, item: dict[str, Any]) -> Row:
    if (found := int(item["format"]["N"])) > FORMAT:
        raise NewerFormatError(found)
    partition_name, sort_name = KEY_NAMES[table]
    key = RowKey(table, item[partition_name]["S"], item[sort_name]["S"])
    return Row(key, int(item["version"]["N"]), item["body"]["B"] if "body" in item else b"")
