"""libeccp's batched calls, through ctypes."""

import ctypes
import functools
import os
import re
from ctypes import byref, c_int, c_size_t, c_void_p
from dataclasses import dataclass
from unittest import mock

from gateware.contract.curves import Curve
from tests.support.card import BUILD, PATIENCE_SECONDS, environment


@dataclass(frozen=True)
class Outcome:
    status: str  # "OK", "BAD_POINT", ...
    result: bytes = b""


@dataclass(frozen=True)
class Call:
    """eccp_prepare_<function>(request, curve, *arguments); bytes pass as pointer and size."""

    function: str
    curve: Curve
    arguments: tuple


class Usage(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("on_card", ctypes.c_uint64 * 16),
        ("in_software", ctypes.c_uint64 * 16),
        ("checksum_errors", ctypes.c_uint64),
    )


class Counters(ctypes.Structure):
    """The start of struct eccp_card_counters."""

    _fields_ = (
        ("size", c_size_t),
        *((name, ctypes.c_uint64) for name in ("busy_cycles", "products", "refused", "faults")),
        ("completed", ctypes.c_uint64 * 16),
    )


@functools.cache
def constants():
    header = (BUILD / "include/eccp.h").read_text()
    return {name: int(value) for name, value in re.findall(r"ECCP_(\w+) = (-?\d+),", header)}


@functools.cache
def status_names():
    return {0: "OK"} | {v: n.removeprefix("ERR_") for n, v in constants().items() if v < 0}


class Library:
    def __init__(self, device):
        with mock.patch.dict(os.environ, environment(device)):
            self.c = ctypes.CDLL(BUILD / "lib/libeccp.so")
        self.c.eccp_request_new.restype = self.c.eccp_queue_new.restype = c_void_p
        self.constants, self.statuses = constants(), status_names()
        self.submitted = []  # the calls of the last batch that got as far as the card

    def run(self, calls):
        """Sends the calls as one batch, and returns their outcomes in the same order."""
        requests = [c_void_p(self.c.eccp_request_new()) for _ in calls]
        errors = [self._prepare(*pair) for pair in zip(requests, calls, strict=True)]
        self.submitted = [call for call, error in zip(calls, errors, strict=True) if not error]
        self._complete([r for r, error in zip(requests, errors, strict=True) if not error])
        outcomes = [
            Outcome(self.statuses[error]) if error else self._outcome(request)
            for request, error in zip(requests, errors, strict=True)
        ]
        for request in requests:
            self.c.eccp_request_free(request)
        return outcomes

    def usage(self, process=0):
        usage = Usage(ctypes.sizeof(Usage))
        assert self.c.eccp_read_usage(process, byref(usage)) == 0
        return usage

    def completed(self, op):
        """The first card's own count of an operation."""
        counters = Counters(ctypes.sizeof(Counters))
        assert self.c.eccp_card_read_counters(c_size_t(0), byref(counters)) == 0
        return counters.completed[op]

    def _prepare(self, request, call):
        arguments = []
        for argument in call.arguments:
            if isinstance(argument, bytes):
                arguments += [argument, c_size_t(len(argument))]
            else:
                arguments.append(c_int(self.constants[argument]))
        return getattr(self.c, f"eccp_prepare_{call.function}")(request, call.curve.id, *arguments)

    def _complete(self, requests):
        queue = c_void_p(self.c.eccp_queue_new())
        array = (c_void_p * len(requests))(*requests)
        left = len(requests)
        assert self.c.eccp_submit(queue, array, c_size_t(left)) == 0
        while left:
            reaped = self.c.eccp_reap(queue, array, c_size_t(left), 1000 * PATIENCE_SECONDS)
            assert reaped > 0
            left -= reaped
        self.c.eccp_queue_free(queue)

    def _outcome(self, request):
        result = ctypes.create_string_buffer(512)
        size = c_size_t(len(result))
        status = self.c.eccp_request_result(request, result, byref(size))
        return Outcome(self.statuses[status], b"" if status else result.raw[: size.value])
