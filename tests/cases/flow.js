// @flow
import type { Node } from "react";

type Props = { title: string, count?: number };

export function Badge(props: Props): Node {
  const shown: number = Math.min(props.count ?? 0, 99);
  return <span title={props.title}>{shown}</span>;
}

export function sum(values: Array<number>): number {
  const add = values.reduce((total: number, value: number) => total + value, 0);
  return Math.round(add * 100) / 100;
}
