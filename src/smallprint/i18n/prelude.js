"use strict";

function translator(language, table, formOf) {
  const forms = new Map(Object.entries(table));
  const shown = (value) => (typeof value === "number" ? value.toLocaleString(language) : value);
  const filled = (message, values) => message.replace(/\{(\w+)\}/g, (whole, name) => shown(values[name]) ?? whole);
  return {
    _: (message, values = {}) => filled(forms.get(message)?.[0] ?? message, values),
    ngettext: (one, many, count, values = {}) =>
      filled(forms.get(one)?.[Number(formOf(count))] ?? (count === 1 ? one : many), { count, ...values }),
    N_: (message) => message,
  };
}
