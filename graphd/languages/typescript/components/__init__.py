"""Vue, Svelte and Astro components.

A component is read as one TypeScript file: its scripts where they stand, and then code that says what its markup does.
`markup` scans the markup, each `*_markup` module writes that code through a `Writer`, and the rest read the result.
"""
