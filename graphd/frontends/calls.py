"""`Client.call` with the declared type of its answer."""

from graphd.client import Client
from graphd.protocol.declarations import AnswerT, Method


def call(client: Client, method: Method[AnswerT], /, **params: object) -> AnswerT:
    answer: AnswerT = client.call(method.name, **params)
    return answer
