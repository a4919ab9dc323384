"""Calls between two processes that share no code and do not trust each other. Nothing is pickled.

Data crosses by value. A function stays where it is and crosses as a number, so either side can call the other's.
A class crosses as its methods, and an instance as its attributes. What a call changes in its arguments is sent back.
"""

import builtins
import inspect
from collections import namedtuple
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from types import SimpleNamespace
from typing import Any

import numpy as np
from msgspec import Struct, msgpack
lazy import pandas as pd

CONTAINERS: dict[str, type] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
BIT_GENERATORS = {name: getattr(np.random, name) for name in ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")}
NOTEBOOK_MODULES = "__main__", "<run_path>"  # where the classes of a notebook and of a checks file are defined
MAX_ITEMS = 1_000_000


class CannotCross(Exception):
    """A value that has no form on the link."""


class Call(Struct, tag=True):
    function: int
    arguments: list[Any]
    keywords: list[str]  # the names of the last arguments


class Result(Struct, tag=True):
    value: Any = None
    changed: dict[int, Any] = {}  # arguments, by place
    argument: int | None = None  # the place of the argument that is itself the value, as after `return self`
    error: str = ""  # only the exception's type, since its text could quote the code


class Link:
    def __init__(self, exchange: Callable[[bytes], bytes], on_failure: Callable[[str], None]) -> None:
        """`exchange` sends one message and waits for the next."""
        self.exchange, self.on_failure = exchange, on_failure
        self.offered: list[Callable[..., Any]] = []  # all that the other side can call
        self.offered_numbers: dict[int, int] = {}  # by id
        self.proxies: dict[int, Callable[..., Any]] = {}
        self.classes: dict[str, type] = {}

    def converse(self, message: Call | Result) -> Result:
        """Send a message, and answer the other side's calls until it gives a result."""
        while isinstance(reply := msgpack.decode(self.exchange(msgpack.encode(message)), type=Call | Result), Call):
            message = self.answer(reply)
        return reply

    def answer(self, call: Call) -> Result:
        try:
            values = list(map(self.decode, call.arguments))
            before, split = list(map(self.encode, values)), len(values) - len(call.keywords)
            value = self.offered[call.function](*values[:split], **dict(zip(call.keywords, values[split:])))
            after = enumerate(map(self.encode, values))
            changed = {place: now for place, now in after if now != before[place]}
            argument = next((place for place, given in enumerate(values) if given is value), None)
            return Result(self.encode(value), changed, argument)
        except Exception as error:
            return Result(error=type(error).__name__)

    def call(self, number: int, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        values = [*arguments, *keywords.values()]
        try:
            result = self.converse(Call(number, list(map(self.encode, values)), list(keywords)))
            if result.error == CannotCross.__name__:
                raise CannotCross("a result")
        except CannotCross as error:
            self.on_failure(f"{error} cannot be passed between processes")
            raise
        if result.error:
            kind = getattr(builtins, result.error, None) or getattr(np.linalg, result.error, None)
            raise kind() if isinstance(kind, type) and issubclass(kind, Exception) else RuntimeError(result.error)
        for place, value in result.changed.items():
            overwrite(values[place], self.decode(value))
        return self.decode(result.value) if result.argument is None else values[result.argument]

    def proxy(self, number: int, name: str) -> Callable[..., Any]:
        def remote(*arguments: Any, **keywords: Any) -> Any:
            return self.call(number, arguments, keywords)

        remote.__name__ = remote.__qualname__ = name
        return self.proxies.setdefault(number, remote)

    def encode_all(self, values: Any) -> list[Any]:
        return list(map(self.encode, islice(values, MAX_ITEMS)))

    def encode(self, value: Any) -> Any:
        """None, a bool, a float, text or a small integer as it is; all else as a list that starts with its kind."""
        kind = type(value)
        if value is None or kind in (bool, float, str, bytes) or (kind is int and value.bit_length() < 63):
            return value
        if kind is int:
            return ["integer", str(value)]
        if isinstance(value, np.ndarray | np.generic):
            array, form = np.asarray(value), "array" if isinstance(value, np.ndarray) else "scalar"
            content = self.encode_all(array.flat) if array.dtype.hasobject else array.tobytes()
            return [form, array.dtype.str, list(array.shape), content]
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return ["named", list(value._fields), self.encode_all(value)]
        for name, container in CONTAINERS.items():
            if isinstance(value, container):
                return ["container", name, self.encode_all(value)]
        if isinstance(value, Mapping):
            return ["mapping", self.encode_all(value.keys()), self.encode_all(value.values())]
        if isinstance(value, range | slice):
            return [kind.__name__, self.encode_all([value.start, value.stop, value.step])]
        if isinstance(value, Iterator):
            return ["iterator", self.encode_all(value)]
        if kind is np.random.Generator:
            return ["Generator", self.encode(value.bit_generator.state)]
        if kind is np.random.RandomState or value is np.random:
            return ["RandomState", self.encode(value.get_state(legacy=False))]
        if kind.__module__.startswith("pandas"):
            return self.encode_table(value)
        return self.encode_object(value)

    def encode_table(self, value: Any) -> list[Any]:
        if isinstance(value, pd.DataFrame):
            return [
                "DataFrame",
                *self.encode_all([value.index, value.columns, [c.to_numpy() for _, c in value.items()]]),
            ]
        if isinstance(value, pd.Series):
            return ["Series", *self.encode_all([value.to_numpy(), value.index, value.name])]
        if isinstance(value, pd.Index):
            return ["Index", *self.encode_all([value.to_numpy(), list(value.names)])]
        if isinstance(value, pd.api.extensions.ExtensionArray):
            return self.encode(np.asarray(value))  # type: ignore[no-any-return]
        raise CannotCross(f"a {type(value).__name__}")

    def encode_object(self, value: Any) -> list[Any]:
        for name, known in self.classes.items():
            if value is known:
                return ["known class", name]
            if isinstance(value, known):
                if type(value) is not known:
                    self.on_failure(f"the methods of {name} cannot call those of a subclass in another process")
                return ["instance", name, self.encode(vars(value))]
        for number, proxy in self.proxies.items():
            if value is proxy:
                return ["your function", number]
        if callable(value):
            if (number := self.offered_numbers.setdefault(id(value), len(self.offered))) == len(self.offered):
                self.offered.append(value)
            return ["function", number, str(getattr(value, "__name__", "function"))]
        if isinstance(value, SimpleNamespace) or type(value).__module__ in NOTEBOOK_MODULES:
            return ["record", self.encode({name: getattr(value, name) for name in dir(value) if name[0] != "_"})]
        raise CannotCross(f"a {type(value).__name__}")

    def offer(self, name: str, value: Any) -> Any:
        """Like `encode`, but a class can then be instantiated and inherited from on the other side."""
        if not isinstance(value, type):
            return self.encode(value)
        self.classes[name] = value
        members = {key: item for base in reversed(value.__mro__) for key, item in vars(base).items()}
        methods = {key: item for key, item in members.items() if inspect.isfunction(item)}
        methods = {key: item for key, item in methods.items() if key[0] != "_" or key in ("__init__", "__call__")}
        getters = {key: item.fget for key, item in members.items() if isinstance(item, property)}
        return ["class", name, self.encode(methods), self.encode(getters)]

    def decode(self, data: Any) -> Any:
        decode = self.decode
        match data:
            case ["integer", digits]:
                return int(digits)
            case ["array" | "scalar" as form, dtype, shape, content]:
                if isinstance(content, bytes):
                    array = np.frombuffer(content, str(dtype)).reshape(shape).copy()
                else:
                    array = np.fromiter(map(decode, content), object).reshape(shape)
                return array if form == "array" else array[()]
            case ["named", fields, items]:
                return namedtuple("Result", fields)(*map(decode, items))
            case ["container", name, items]:
                return CONTAINERS[name](map(decode, items))
            case ["mapping", keys, values]:
                return dict(zip(map(decode, keys), map(decode, values)))
            case ["range" | "slice" as form, bounds]:
                return (range if form == "range" else slice)(*map(decode, bounds))
            case ["iterator", items]:
                return map(decode, items)
            case ["Generator" | "RandomState" as form, encoded]:
                state = decode(encoded)
                generator = getattr(np.random, form)(BIT_GENERATORS[state["bit_generator"]](0))
                set_state(generator, state)
                return generator
            case ["DataFrame", index, names, columns]:
                table = pd.DataFrame(dict(enumerate(decode(columns))), index=decode(index))
                return table.set_axis(decode(names), axis="columns")
            case ["Series", values, index, name]:
                return pd.Series(decode(values), index=decode(index), name=decode(name))
            case ["Index", values, names]:
                return pd.Index(decode(values).tolist()).set_names(decode(names))
            case ["class", name, methods, getters]:
                properties = {key: property(getter) for key, getter in decode(getters).items()}
                return self.classes.setdefault(name, type(name, (), decode(methods) | properties))
            case ["known class", name]:
                return self.classes[name]
            case ["instance", name, attributes]:
                instance: Any = object.__new__(self.classes[name])
                vars(instance).update(decode(attributes))
                return instance
            case ["record", attributes]:
                return SimpleNamespace(**decode(attributes))
            case ["function", number, name]:
                return self.proxy(number, name)
            case ["your function", number]:
                return self.offered[number]
        return data


def set_state(generator: Any, state: Any) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = state
    else:
        generator.set_state(state)


def overwrite(original: Any, new: Any) -> None:
    """Give an argument the state in which the call left its copy."""
    if isinstance(new, np.random.Generator):
        set_state(original, new.bit_generator.state)
    elif isinstance(new, np.random.RandomState):
        set_state(original, new.get_state(legacy=False))
    elif isinstance(original, np.ndarray | list):
        original[:] = new
    elif isinstance(original, dict):
        original.update(new)
    elif isinstance(original, pd.DataFrame):
        original[new.columns] = new
    elif hasattr(original, "__dict__") and not isinstance(new, SimpleNamespace):
        vars(original).update(vars(new))
