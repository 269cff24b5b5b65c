import { memo } from "react";

const OPEN = "/*";

/**
 * Shows one row.
 * @param {object} props
 */
export const Row = memo(({ item, onPick }) => {
  const label = `${item.name} (${item.count})`;
  return <li onClick={() => onPick(item.id)}>{label}</li>;
});

export const double = (values) => {
  const result = values.map((value) => value * 2);
  return result;
};

(function (root) {
  const registry = new Map(Object.entries(root.defaults));
  function register(name, factory) {
    registry.set(name, factory(root));
    return registry.size;
  }
  root.register = register;
})(globalThis);

describe("double", () => {
  beforeEach(() => {
    resetEverything({ hard: true, quiet: false });
  });
  it("keeps the order", () => {
    expect(double([1, 2, 3])).toEqual([2, 4, 6]);
  });
});
