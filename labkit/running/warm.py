"""The fork server imports this last. Whatever happens here once, no notebook's process has to do."""

import contextlib
import gc
import pkgutil  # noqa: F401  (runpy imports it on first use)

from labkit.running import sandbox, worker  # noqa: F401
from labkit.running.shell import Output, shell

REHEARSAL = """
def rehearse(layout):
    import io, pandas, matplotlib.pyplot as plt
    table = pandas.read_csv(io.StringIO("x,kind\\n0.5,a\\n2,b"))
    print(table[table["kind"] == "a"].round(1))
    ax = plt.subplots(layout=layout)[1]
    ax.plot(table["x"], "o-", label="line")
    ax.set(title="loads the fonts, and the parser for $x_0$", xlabel="x", ylabel="y")
    ax.legend()
    plt.show()
rehearse(None), rehearse("constrained")
del rehearse
"""

with contextlib.redirect_stdout(Output()):
    shell.run_cell(REHEARSAL).raise_error()
sandbox.available()
sandbox.installation()
gc.collect()
gc.freeze()  # or the collector would touch, and so copy, every page that a fork shares
