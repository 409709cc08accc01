"""numba's compiler, with one hint to LLVM: do not unroll a loop whose length is unknown.

Most loops here turn two to five times. Unrolled, they spend longer in choosing among their copies than in working.
"""

from typing import Any

from llvmlite import ir
from numba.core import compiler, compiler_machinery, lowering, typed_passes


class _Lower(lowering.Lower):  # type: ignore[misc]
    def post_lower(self) -> None:
        """LLVM reads a loop's hints from its jump back, in a node that starts with itself. It ignores other jumps."""
        hint = self.module.add_metadata(["llvm.loop.unroll.runtime.disable"])
        for block in self.function.blocks:
            if isinstance(block.terminator, ir.Branch):
                node = ir.values.MDValue(self.module, [], name=str(len(self.module.metadata)))
                node.operands = (node, hint)
                block.terminator.set_metadata("llvm.loop", node)
        super().post_lower()


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "cmdp_short_loops"
    lowering_class = _Lower


class ShortLoops(compiler.CompilerBase):  # type: ignore[misc]
    """The `pipeline_class` of every compiled function."""

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, name) for step, name in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]
