"""One network on one image: recto beside the peers, with the same seeded weights and input."""

import json
from functools import partial
from pathlib import Path

import numpy as np
from measure import ROOT, Entrant, Row, Settings, Turn, output_of, time_calls, timed_row
from runtimes import LOADERS, Floats

CASES = {
    "paper_encoder:32x128": "Paper-size HVT encoder, 32 x 128",
    "paper_encoder:64x320": "Paper-size HVT encoder, 64 x 320",
    "paper_encoder:160x800": "Paper-size HVT encoder, 160 x 800",
    "paper_decoder:82x60x5": "Paper-size decoder, 60 steps, beam 5",
    "convnext_tiny:224x224": "ConvNeXt-Tiny, 224 x 224",
    "compact_encoder:48x288": "Compact HVT encoder, 48 x 288",
    "compact_decoder:108x60x5": "Compact decoder, 60 steps, beam 5",
    "convnext_atto:288x224": "ConvNeXt-Atto, 288 x 224",
}
# Of the largest difference from PyTorch in fp32, as a share of the largest value.
TOLERANCES = {"fp32": 1e-3, "int8": 0.25}


def prepare(settings: Settings, case: str) -> Path:
    def write(folder: Path) -> None:
        import workloads
        from exports import export

        op, shape = case.split(":")
        work = workloads.build(op, shape, folder, settings.program)
        np.save(folder / "example.npy", work.example.contiguous().numpy())
        np.save(folder / "expected.npy", work.module(work.example)[0].numpy())
        (folder / "trace.json").write_text(json.dumps([work.traced, work.steps]))
        export(work.module, [{"x": work.example}], folder / "network")

    return settings.cached(case.replace(":", "-"), [ROOT / "bench/requirements.txt"], write)


def _time_recto(settings: Settings, case: str) -> Turn:
    op, shape = case.split(":")
    how = ["--json", "--no-check", "--seconds", settings.seconds]
    row = json.loads(output_of(settings.command("bench", "--op", op, "--shape", shape, *how)))
    return row["best_ms"], row["median_ms"]


def compare(settings: Settings, case: str) -> list[Row]:
    folder = prepare(settings, case)
    example, expected = (np.load(folder / f"{name}.npy") for name in ("example", "expected"))
    traced, steps = json.loads((folder / "trace.json").read_text())

    def checked(runtime: str, output: Floats) -> str:
        # In int8 a decoder soon picks another token, so only its first step can be compared.
        rows = 1 if steps > 1 and settings.precision == "int8" else None
        error = np.abs(output - expected)[:rows].max() / np.abs(expected).max()
        if not error < TOLERANCES[settings.precision]:
            raise SystemExit(f"{case}: {runtime} is {error} from PyTorch in fp32")
        return f"error {error:.0e}"

    trace = ["trace", folder / "image.png", "--model", folder / "model.recto", "--raw", "--force"]
    trace += ["--steps", steps] if steps > 1 else []
    output_of(settings.command(*trace, "-o", folder / "trace"))
    check = checked("recto", np.load(folder / "trace" / f"{traced}.npy"))
    entrants = [Entrant("recto", partial(_time_recto, settings, case), check)]
    for peer, forms in settings.forms(folder).items():
        for form in forms:
            try:
                run = partial(LOADERS[peer](folder / "network" / form, settings.threads), example)
            except RuntimeError:  # as OpenVINO does on an int8 decoder when held to AVX2
                print(f"  {peer} cannot load {form}")
                continue
            if peer == "PyTorch":
                run()  # TorchScript optimises on its second run
            check = f"{form}, {checked(peer, run()[0])}"
            entrants.append(Entrant(peer, partial(time_calls, run, settings.seconds), check))
    return [timed_row(CASES.get(case, case), entrants, settings.turns)]
