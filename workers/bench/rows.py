from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One line of the table. `beside` is what a peer, or a smaller job, measured in the same unit."""

    work: str
    ours: float
    beside: float
    unit: str
    most: float | None = None  # the target: ours over beside is at most this
    least: float | None = None  # or at least this

    def cells(self) -> list[str]:
        ratio = self.ours / self.beside
        met = (self.most is None or ratio <= self.most) and (self.least is None or ratio >= self.least)
        target = f"at most {self.most:g}" if self.most else f"at least {self.least:g}" if self.least else ""
        amounts = (f"{float(f'{amount:.3g}'):g} {self.unit}" for amount in (self.ours, self.beside))
        return [self.work, *amounts, f"{ratio:.2f}", target and f"{target}: {'met' if met else 'missed'}"]
