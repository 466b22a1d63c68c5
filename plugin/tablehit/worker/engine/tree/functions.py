"""What the engine knows about DuckDB's functions. Tests compare these lists with its catalog."""

import re

from tablehit.worker.engine.tree.expressions import Expression


def names(text: str) -> frozenset[str]:
    """Return the words of a text as a set."""
    return frozenset(text.split())


AGGREGATES = names("""
    any_value approx_count_distinct approx_quantile approx_top_k arbitrary arg_max arg_max_null arg_max_nulls_last
    arg_min arg_min_null arg_min_nulls_last argmax argmin array_agg avg bit_and bit_or bit_xor bitstring_agg bool_and
    bool_or combine_aggr corr count count_if count_star countif covar_pop covar_samp decimal_average entropy favg first
    fsum geomean geometric_mean group_concat histogram histogram_exact json_group_array json_group_object
    json_group_structure kahan_sum kurtosis kurtosis_pop last list listagg lttb mad max max_by mean median min min_by
    mode product quantile quantile_cont quantile_disc regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope
    regr_sxx regr_sxy regr_syy reservoir_quantile sem skewness stddev stddev_pop stddev_samp string_agg sum
    sum_no_overflow sumkahan var_pop var_samp variance variant_group_array variant_group_object wavg weighted_avg
""")
COUNTS = names("count count_star count_if countif approx_count_distinct regr_count")
SUMS = names("sum fsum kahan_sum sumkahan")
ADDING = SUMS | names("avg mean favg decimal_average")
"""Aggregates that go wrong when a row repeats or units differ."""
STATISTICS = names("""
    median quantile quantile_cont quantile_disc mad stddev stddev_samp stddev_pop variance var_samp var_pop
""")
"""Others that a repeated row distorts."""
TEXT_TESTS = names("~~ !~~ ~~* !~~* contains starts_with ends_with prefix suffix regexp_matches regexp_full_match")
"""Those that test text against a pattern. `~~` is LIKE."""
APPROXIMATE = names("approx_count_distinct approx_quantile approx_top_k reservoir_quantile")
UNNESTING = names("unnest unlist regexp_split_to_table generate_subscripts")
"""Those that give several rows when they stand in a select list."""

GENERATORS = names("range generate_series unnest")
"""The only table functions allowed: they make rows out of their arguments."""

CLOCK = {
    **dict.fromkeys(names("current_date today"), "DATE"),
    **dict.fromkeys(names("now current_timestamp get_current_timestamp transaction_timestamp"), "TIMESTAMPTZ"),
    **dict.fromkeys(names("localtimestamp current_localtimestamp"), "TIMESTAMP"),
}
"""The functions and keywords that read the clock, and the types that they give."""

_HARMLESS = CLOCK.keys() | names("current_time current_localtime pg_typeof pg_size_pretty")
_OUTSIDE = re.compile(
    r"""(current|pg|duckdb|pragma|inet|txid|__internal|json_(de)?serialize|json_execute)_.* | has_.*_privilege
    | .*_description | (next|curr|set)val | get(env|variable|_block_size) | (session_)?user | format_(pg_)?type
    | setseed | sleep.* | write_log | in_search_path | index_key | stats | vector_type | version""",
    re.VERBOSE,
)


def looks_outside(name: str) -> bool:
    """Return whether a scalar function reads or changes anything but its arguments and the clock."""
    return name not in _HARMLESS and _OUTSIDE.fullmatch(name) is not None


def is_aggregate(node: Expression) -> bool:
    """Return whether an expression calls an aggregate, other than as a window."""
    return node.kind == "call" and node.function in AGGREGATES
