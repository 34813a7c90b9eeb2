"""The ordered components that annotate one `Review`. `reviewer.COMPONENTS` lists them."""
