"""Operations on strings: normalization, numerals, quantities, negation and the word diff."""
