"""Varve from PySpark: DataFrames in and out, dicts for reports, exceptions for refusals.

    customers = varve.Dimension(spark, "jobs/customers.yaml")
    customers.load()

Any classic session will do that has Delta Lake and varve.jar on its driver and executors.
`local_session()` starts one from this checkout.
"""

from __future__ import annotations

import datetime
import functools
import html
import json
import os
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from py4j.java_gateway import JavaObject
from py4j.protocol import Py4JJavaError
from pyspark.sql import DataFrame, SparkSession

Time = str | datetime.date | datetime.datetime
Report = dict[str, Any]


class VarveError(Exception):
    """A failure that Varve understands. The message says what is wrong and what to do."""


class InvalidJobError(VarveError):
    """The job or an argument is wrong."""


class RefusedError(VarveError):
    """The data was refused, and nothing was written."""


class ConflictError(VarveError):
    """Other writers kept coming first. Trying again is safe."""


_ERRORS = {
    "dev.varve.model.InvalidJobException": InvalidJobError,
    "dev.varve.model.RefusedException": RefusedError,
    "dev.varve.model.ConflictException": ConflictError,
}

_ARGUMENTS = {
    "LoadOptions.force": "force=True",
    "LoadOptions.asOf": "as_of",
    "LookupOptions.keys": "the argument keys",
    "LookupOptions.at": "the argument at",
    "LookupOptions.column": "the argument column",
}


def _in_python_terms(message: str) -> str:
    for option, argument in _ARGUMENTS.items():
        message = message.replace(option, argument)
    return message


def _explained(method):
    """Raises Varve's message by itself, without the Java stack trace around it."""

    @functools.wraps(method)
    def call(*args, **kwargs):
        try:
            return method(*args, **kwargs)
        except Py4JJavaError as failure:
            error = _ERRORS.get(failure.java_exception.getClass().getName())
            if error is None:
                raise
            raise error(_in_python_terms(failure.java_exception.getMessage())) from None

    return call


def local_session(heap: str = "2g") -> SparkSession:
    """Starts a local Spark with the settings of ./varve, and builds the jar first if need be."""
    home = Path(__file__).resolve().parent.parent
    subprocess.run([home / "varve", "--version"], check=True, stdout=subprocess.DEVNULL)
    libraries = (home / "target/classpath.txt").read_text().strip().split(os.pathsep)
    jars = [str(home / "target/launcher/varve.jar")]
    jars += [jar for jar in libraries if "/io/delta/" in jar or "/io/unitycatalog/" in jar]

    builder = (
        SparkSession.builder.master("local[*]")
        .config("spark.driver.memory", heap)
        .config("spark.driver.extraClassPath", os.pathsep.join(jars))
        .config("spark.sql.shuffle.partitions", os.cpu_count() or 1)
        .config("spark.log.level", "OFF")
    )
    for line in (home / "conf/embedded.properties").read_text().splitlines():
        if line.startswith("spark."):
            name, value = line.split("=", 1)
            builder = builder.config(name.strip(), value.strip())
    return builder.getOrCreate()


@dataclass(frozen=True)
class Page:
    """A report, which a notebook shows in a frame of its own."""

    html: str

    def save(self, path: str | os.PathLike) -> None:
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        size = 'width="100%" height="800" style="border: 0"'
        return f'<iframe sandbox {size} srcdoc="{html.escape(self.html)}"></iframe>'


class Dimension:
    """One slowly changing dimension. A time without a zone lies in the job's."""

    @_explained
    def __init__(self, spark: SparkSession, job: str | os.PathLike | Mapping, name: str = "job"):
        """Takes a job file, or its settings as a dict, whose paths start at the working folder."""
        self._spark = spark
        self._jvm = spark._jvm
        if isinstance(job, Mapping):
            settings = json.dumps(job, default=str, ensure_ascii=False)
            job = self._jvm.dev.varve.job.JobFile.parse(name, settings, os.getcwd())
        else:
            job = os.fspath(job) if "://" in os.fspath(job) else os.path.abspath(job)
        self._varve = self._jvm.dev.varve.Varve.of(spark._jsparkSession, job)

    @_explained
    def load(
        self, as_of: Time | None = None, *, dry_run: bool = False, force: bool = False
    ) -> list[Report]:
        """Applies what is pending in the job's sources, and reports each load."""
        loads = self._varve.load(self._options(as_of, dry_run, force))
        return [_flat(load) for load in self._plain(loads)]

    @_explained
    def load_snapshot(
        self, rows: DataFrame, as_of: Time | None = None, *, dry_run: bool = False, force: bool = False
    ) -> Report:
        """Applies rows that list every member, so that an absent one is closed."""
        load = self._varve.loadSnapshot(rows._jdf, self._options(as_of, dry_run, force))
        return _flat(self._plain(load))

    @_explained
    def load_changes(
        self, rows: DataFrame, as_of: Time | None = None, *, dry_run: bool = False, force: bool = False
    ) -> Report:
        """Applies rows that speak of their own members only."""
        load = self._varve.loadChanges(rows._jdf, self._options(as_of, dry_run, force))
        return _flat(self._plain(load))

    @_explained
    def table(self) -> DataFrame:
        """The table as it is."""
        return DataFrame(self._varve.table(), self._spark)

    @_explained
    def versions(self, key: Mapping[str, Any] | None = None, at: Time | None = None) -> DataFrame:
        """Versions by key, then start: all, or those of one member or one time."""
        return DataFrame(self._varve.versions(_text(key or {}), self._instant(at)), self._spark)

    @_explained
    def loads(self) -> list[Report]:
        """What was done to the dimension, oldest first."""
        return [_flat(load) for load in self._plain(self._varve.loads())]

    @_explained
    def moved(self, load_id: int) -> DataFrame:
        """The keys of the members whose past a load moved."""
        return DataFrame(self._varve.moved(load_id), self._spark)

    @_explained
    def lookup(
        self,
        facts: DataFrame,
        at: str | None = None,
        *,
        keys: Mapping[str, str] | None = None,
        column: str | None = None,
        infer: bool = False,
    ) -> tuple[DataFrame, Report]:
        """The facts with the surrogate key of their time, and how many matched.

        `at` is the facts' date or time, which a table without versions does not need.
        `keys` maps fact columns to key columns, where their names differ.
        """
        options = self._jvm.dev.varve.model.LookupOptions(at, dict(keys or {}), column, infer)
        keyed = self._varve.lookup(facts._jdf, options)
        return DataFrame(keyed.rows(), self._spark), self._plain(keyed.report())

    @_explained
    def audit(self) -> Report:
        """Checks the table. `sound` says whether every rule holds."""
        audit = self._varve.audit()
        return {"sound": audit.sound(), **self._plain(audit)}

    @_explained
    def report(self, members: Iterable[Mapping[str, Any]] = ()) -> Page:
        """The history as a page, with timelines of the members named, or else of the busiest."""
        return Page(self._varve.report([_text(key) for key in members]))

    def _options(self, as_of: Time | None, dry_run: bool, force: bool) -> JavaObject:
        defaults = self._jvm.dev.varve.model.LoadOptions.DEFAULT
        return defaults.withAsOf(self._instant(as_of)).withDryRun(dry_run).withForce(force)

    def _instant(self, time: Time | None) -> JavaObject | None:
        if time is None:
            return None
        moment = datetime.datetime.fromisoformat(str(time))
        if moment.tzinfo is not None:
            return self._jvm.java.time.OffsetDateTime.parse(moment.isoformat()).toInstant()
        local = self._jvm.java.time.LocalDateTime.parse(moment.isoformat())
        zoned = local.atZone(self._varve.job().timezone())
        if zoned.getZone().getRules().getTransition(local) is not None:
            raise InvalidJobError(f"{time} needs an offset, since the clocks change then.")
        return zoned.toInstant()

    def _plain(self, record: JavaObject) -> Any:
        """Java's records as dicts, by way of the Jackson that Spark ships."""
        jackson = self._jvm.com.fasterxml.jackson
        mapper = (
            jackson.databind.ObjectMapper()
            .registerModule(jackson.datatype.jsr310.JavaTimeModule())
            .setPropertyNamingStrategy(jackson.databind.PropertyNamingStrategies.SNAKE_CASE)
            .disable(jackson.databind.SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
        )
        return json.loads(mapper.writeValueAsString(record))


def _text(key: Mapping[str, Any]) -> dict[str, str]:
    return {name: "" if value is None else str(value) for name, value in key.items()}


def _flat(load: Report) -> Report:
    """A load under the names that `varve load --json` uses."""
    counts = load.pop("counts")
    load.update(new=counts.pop("added"), **counts)
    if "took" in load:
        load["seconds"] = load.pop("took")
    if "warnings" in load:
        load["warnings"] = [_in_python_terms(warning) for warning in load["warnings"]]
    for name in load.keys() & {"status", "action"}:
        load[name] = load[name].lower()
    return load
