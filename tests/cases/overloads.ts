export interface Source<T> {
  /** Reads the next value. */
  next(): Promise<T>;
}

export function parse(text: string): number;
export function parse(text: string[], radix: number): number[];
export function parse(text: any, radix = 10) {
  const one = (value: string) => Number.parseInt(value.trim(), radix);
  return Array.isArray(text) ? text.map(one) : one(text);
}

@Component({ selector: "app-clock" })
export class Clock implements Source<Date> {
  private ticks = 0;

  constructor(private readonly zone: string) {
    this.ticks = Date.now() % 1000;
  }

  @Memoize()
  public async next(): Promise<Date> {
    await sleep(1000 - this.ticks);
    return new Date(Date.now() + offsetOf(this.zone));
  }

  render = () => {
    return <time dateTime={this.zone}>{this.ticks}</time>;
  };
}
