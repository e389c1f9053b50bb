"""Turns a request into a queued run, or refuses it before anything runs."""

import secrets as randomness
from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import insert
from sqlalchemy.orm import Session

from tailbook.auth import audit, secrets
from tailbook.auth.models import User
from tailbook.core.errors import BadInput, Forbidden, NotFound, Refusal
from tailbook.core.queue import DEFAULT_RUN_QUEUE
from tailbook.experiments import service as experiments
from tailbook.experiments.models import SpecVersion
from tailbook.hosts import keys
from tailbook.hosts import service as hosts
from tailbook.hosts.models import Host
from tailbook.runs import approvals, idempotency, leases, source_keys
from tailbook.runs.credentials import Credentials
from tailbook.runs.models import Execution, Node, Run, Trial
from tailbook.runs.request import RunRequest
from tailbook.spec import collectors
from tailbook.spec.checks import observe_faults
from tailbook.spec.plan import Plan, make_plan, observers
from tailbook.spec.problems import Invalid, Problem, choose_from, field_path
from tailbook.spec.schema import DEFAULT_ROLE, Observe, Spec
from tailbook.spec.values import secret_params


@dataclass(frozen=True)
class Resolved:
    version: SpecVersion
    spec: Spec
    plan: Plan
    hosts: dict[str, list[Host]]  # by role, without those that the run provisions
    queue: str
    rights: approvals.Rights
    lenders: list[User]  # the others whose values it has


def resolve(db: Session, user: User, request: RunRequest) -> Resolved:
    if user.archived or not user.is_at_least("member"):
        raise Forbidden(f"{user.name} may no longer start runs.")
    version = _version(db, user, request)
    if version.from_archive:
        raise BadInput(
            "version",
            f"version {version.number} came in an archive and is never run; read it, and push it as your own",
        )
    spec = _observing(version.spec, request.observe)
    plan = make_plan(spec, request.params, request.sweep, request.repeat, request.cells)
    _check_secrets(db, user, spec, plan)
    _check_sources(db, user, spec, plan)
    experiments.check_uploaded(db, request.files)
    by_role = _hosts(db, user, spec, request)
    queues = {host.queue for group in by_role.values() for host in group} - {DEFAULT_RUN_QUEUE}
    if len(queues) > 1:
        raise BadInput(
            "hosts", f"one worker drives a run, but these need the queues {' and '.join(sorted(queues))}"
        )
    rights = approvals.Rights(
        [host for group in by_role.values() for host in group],
        secrets.named(db, set().union(*_secret_names(spec, plan, with_keys=True).values())),
    )
    approvals.check_spec(db, user, rights, version, request)
    lenders = approvals.check_copied(db, user, rights, spec, plan, request)
    return Resolved(version, spec, plan, by_role, next(iter(queues), DEFAULT_RUN_QUEUE), rights, lenders)


def submit(db: Session, user: User, request: RunRequest, idempotency_key: str | None = None) -> Run:
    digest = idempotency.digest_of(request)
    if idempotency_key and (earlier := idempotency.earlier(db, user.id, idempotency_key, digest)):
        return earlier
    resolved = resolve(db, user, request)
    seed = randomness.randbelow(2**31) if request.seed is None else request.seed
    token = randomness.token_hex(8)
    run = Run(
        experiment_id=resolved.version.experiment_id,
        version_id=resolved.version.id,
        user_id=user.id,
        title=request.title,
        params=resolved.plan.fixed,
        matrix=resolved.plan.matrix,
        labels=request.labels,
        idempotency_key=idempotency_key,
        request_digest=digest,
        execution=Execution(
            token=token,
            encrypted_credentials=_credentials(db, user, resolved).encrypt(token),
            seed=seed,
            files=resolved.version.files | request.files,
            observe=[observe.model_dump(exclude_defaults=True) for observe in request.observe],
            collectors={
                observe.use: collectors.catalogue()[observe.use].model_dump(exclude_defaults=True)
                for step in resolved.spec.measure
                for observe in step.observe
            },
            queue=resolved.queue,
            exclusive=resolved.spec.exclusive,
        ),
        nodes=[
            Node(role=role, index=index, host=host, variables=host.variables, exec_prefix=host.exec_prefix)
            for role, group in resolved.hosts.items()
            for index, host in enumerate(group, 1)
        ],
    )
    db.add(run)
    db.flush()
    trials = enumerate(resolved.plan.trials(seed), 1)
    db.execute(
        insert(Trial), [{"run_id": run.id, "position": position, **vars(trial)} for position, trial in trials]
    )
    db.add_all(approvals.Borrowing(run_id=run.id, user_id=lender.id) for lender in resolved.lenders)
    audit.note(
        db,
        user,
        "submit_run",
        run=run.id,
        experiment=resolved.spec.name,
        version=resolved.version.number,
        hosts=sorted({node.host.name for node in run.nodes}),
        secrets=[secret.name for secret in resolved.rights.secrets],
    )
    leases.wake(db, run.id)
    return run


def _version(db: Session, user: User, request: RunRequest) -> SpecVersion:
    if request.spec is not None and request.experiment is None:
        return experiments.push(db, request.spec, request.files, user)
    if request.experiment is None or request.spec is not None:
        raise BadInput("experiment", "give either an experiment's name or a spec")
    try:
        return experiments.get_version(db, request.experiment, request.version)
    except NotFound as error:
        raise BadInput("experiment", error.message) from None


def _observing(spec: Spec, extra: list[Observe]) -> Spec:
    own = [observe for step in spec.measure for observe in step.observe]
    problems = [
        Problem(field_path(place), message)
        for index, observe in enumerate(extra)
        for place, message in observe_faults(spec, ("observe", index), observe, own + extra[:index])
    ]
    if problems:
        raise Invalid(problems)
    return spec.observing(extra)


def _secret_names(spec: Spec, plan: Plan, *, with_keys: bool = False) -> dict[str, set[str]]:
    """By the field that names them. An empty value stands for no secret. Keys are those that no host gets."""
    names: dict[str, set[str]] = defaultdict(set)
    for cell in plan.cells:
        for name in secret_params(spec.params):
            names[f"params.{name}"].add(str(cell[name]))
        for _, observe in observers(spec, cell):
            collector = collectors.catalogue()[observe.use]
            for name in secret_params(collector.params) if with_keys or not collector.source else ():
                names[f"observe.{observe.use}.{name}"].add(str(collector.settings(observe, cell)[name]))
    return {field: wanted - {""} for field, wanted in names.items()}


def _check_secrets(db: Session, user: User, spec: Spec, plan: Plan) -> None:
    for field, wanted in _secret_names(spec, plan, with_keys=True).items():
        if wanted and not wanted <= (usable := {secret.name for secret in secrets.usable_by(db, user)}):
            # The value is not repeated: it may be the secret itself, given by mistake.
            known = (
                f"yours are {', '.join(sorted(usable))}" if usable else "save one with `tailbook secret set`"
            )
            raise BadInput(field, f"must be the name of a secret; {known}")
    for field, wanted in _secret_names(spec, plan).items():
        for name in wanted:
            try:
                secrets.reveal(db, user, name)
            except Forbidden as refusal:
                raise BadInput(field, refusal.message) from None


def _check_sources(db: Session, user: User, spec: Spec, plan: Plan) -> None:
    used = {
        (observe.use, tuple(collector.settings(observe, cell).items()))
        for cell in plan.cells
        for _, observe in observers(spec, cell)
        if (collector := collectors.catalogue()[observe.use]).source
    }
    for name, pairs in used:
        collector, settings = collectors.catalogue()[name], dict(pairs)
        if collector.is_fetched(settings):
            try:
                source_keys.access(db, user, collector, settings)
            except Refusal as refusal:
                raise BadInput(f"observe.{name}", refusal.message) from None
        elif not settings["url"]:
            raise BadInput(f"observe.{name}.url", "is required, unless a key gives the address")


def _credentials(db: Session, user: User, resolved: Resolved) -> Credentials:
    names = set().union(*_secret_names(resolved.spec, resolved.plan).values())
    return Credentials(
        secrets={name: secrets.reveal(db, user, name) for name in names},
        private_key=keys.key_pair()[0] if resolved.spec.provision else None,
    )


def _hosts(db: Session, user: User, spec: Spec, request: RunRequest) -> dict[str, list[Host]]:
    roles = {name: role for name, role in spec.roles.items() if not role.provisioned}
    given = {role: [names] if isinstance(names, str) else names for role, names in request.hosts.items()}
    if len(roles) == len(given) == 1 and ("" in given or DEFAULT_ROLE in roles):
        given = dict(zip(roles, given.values(), strict=True))
    for name in given.keys() - roles.keys():
        raise BadInput(
            f"hosts.{name}", f"{spec.name} takes no hosts for this role; {choose_from(name, roles)}"
        )
    by_role = {}
    for name, role in roles.items():
        names = given.get(name, [])
        if len(names) != role.count:
            needed = "a host" if role.count == 1 else f"{role.count} hosts"
            raise BadInput(f"hosts.{name}", f"needs {needed}, and has {len(names) or 'none'}")
        by_role[name] = [hosts.get(db, host, f"hosts.{name}") for host in names]
        for host in by_role[name]:
            hosts.check_open(host, user)
    return by_role
