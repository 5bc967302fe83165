"""`passloom check`, `plan` and `bench`. Only `bench`, and checking code, need OpenGL."""

import sys
from argparse import Namespace
from pathlib import Path
from statistics import median

from passloom.cli.graphs import graph_of, warning_line
from passloom.cli.tables import print_table
from passloom.compiler.assets import Assets
from passloom.compiler.evaluate import Evaluator
from passloom.compiler.outputs import drawing_targets
from passloom.ir.errors import PassloomError
from passloom.ir.plan import Lifetime
from passloom.ir.resources import Texture
from passloom.runtime.checking import compile_errors, users_draws
from passloom.runtime.renderer import Renderer, checked_address, checked_size
from passloom.runtime.report import megabytes, report_on
from passloom.runtime.scope import Scope


def check(arguments: Namespace) -> int:
    graph, evaluator = graph_of(arguments), Evaluator()
    evaluator.begin(graph.document, (1280, 720), 0)
    evaluator.evaluate(evaluator.document.nodes)
    errors = [r.error for id, r in evaluator.results.items() if r.error and r.error.node == id]
    for id, texts in evaluator.warnings(evaluator.document.nodes).items():
        print("\n".join(warning_line(id, text) for text in texts), file=sys.stderr)
    if draws := users_draws(evaluator):
        try:
            errors += compile_errors(draws)
        except PassloomError as problem:
            print(f"passloom: warning: the shaders were not compiled: {problem}", file=sys.stderr)
    for error in errors:
        print(f"passloom: {arguments.file}: {error}", file=sys.stderr)
    if not errors:
        print(f"{arguments.file}: {len(graph.nodes)} nodes, no errors")
    return int(bool(errors))


def _texture_row(life: Lifetime, texture: Texture, steps: int) -> list[object]:
    size = "x".join(map(str, texture.size)) if all(texture.size) else "as its data"
    span = f"{life.first + 1} to {life.last + 1 if life.last < steps else 'end'}"
    slot = "kept" if life.slot is None else life.slot + 1
    return [texture.id, size, texture.format, megabytes(texture.storage.nbytes), span, slot]


def plan(arguments: Namespace) -> int:
    graph, scope = graph_of(arguments), Scope("main", Assets(), optimize=True)
    address = checked_address(graph, arguments.output)
    scope.evaluator.begin(graph.document, checked_size(arguments.size), arguments.frame)
    report = report_on(scope, drawing_targets(scope.evaluator, address), {})
    passes: list[list[object]] = [["step", "id", "kind", "pass", "reads"]]
    for number, row in enumerate(report.rows, 1):
        reads = [read.id for read in row.step.reads if isinstance(read, Texture)]
        passes.append([number, row.step.id, row.kind, row.label, " ".join(reads)])
    print_table(passes)
    textures: list[list[object]] = [["texture", "size", "format", "memory", "steps", "slot"]]
    for life in report.plan.lifetimes.values():
        if isinstance(life.resource, Texture):
            textures.append(_texture_row(life, life.resource, len(report.rows)))
    print()
    print_table(textures)
    print(f"\n{len(report.rows)} steps; {len(report.culled)} passes culled")
    print(*(f"memory {line}" for line in report.memory), sep="\n")
    if arguments.export:
        from passloom.runtime.porting import export_plan

        files = export_plan(scope.evaluator, report, Path(arguments.export))
        print(f"wrote {len(files)} files to {arguments.export}")
    return 0


def bench(arguments: Namespace) -> int:
    with Renderer(graph_of(arguments), arguments.size) as renderer:
        # The first run compiles the shaders and is left out.
        count = max(arguments.repeats, 1) + 1
        runs = [renderer.profile(arguments.output, arguments.frame) for _ in range(count)][1:]
        width, height = renderer.size
        print(f"{renderer.driver.renderer}, {width}x{height}, frame {arguments.frame}")
    steps = zip(*(run.rows for run in runs), strict=True)
    timed = [(rows[0], median(row.seconds or 0 for row in rows)) for rows in steps]
    total = sum(seconds for _, seconds in timed)
    table = [["node", "pass", "      ms", "share", "runs again for"]]
    for row, seconds in timed:
        drivers = ", ".join(sorted(row.step.varies)) or "edits only"
        table.append(
            [
                " + ".join(row.nodes),
                row.label,
                f"{seconds * 1e3:8.2f}",
                f"{seconds / total:5.0%}",
                drivers,
            ]
        )
    print_table(table)
    print(f"\nall passes: {total * 1e3:.1f} ms (the median of {len(runs)} runs of each)")
    for driver, when in (("frame", "a new frame"), ("camera", "a camera move")):
        seconds = sum(seconds for row, seconds in timed if driver in row.step.varies)
        print(f"{when}: {seconds * 1e3:.1f} ms")
    return 0
