"""`teamlore sync`. `runner` takes these steps, and `watch` repeats them.

1. `upload` saves what people wrote in a `memory_folder`, and `runner` fetches the memories.
2. `targets` chooses each tool's files, going by what git tracks and ignores.
3. `plan` works out each file's edit, with the block that `render` writes for it.
4. The edits are made and noted in the `manifest`, from which hooks learn what was `delivered`.
"""
