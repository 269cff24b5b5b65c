/**
 * Subscription billing: invoices, proration and idempotent charges.
 * All amounts are whole cents.
 */

export type Currency = "EUR" | "GBP" | "USD";

export enum InvoiceState {
  Open = "open",
  Paid = "paid",
  Refunded = "refunded",
}

export interface LineItem {
  description: string;
  unitCents: number;
  quantity: number;
}

export interface Invoice {
  readonly id: string;
  readonly accountId: string;
  readonly currency: Currency;
  readonly items: readonly LineItem[];
  state: InvoiceState;
  chargeId?: string;
}

export type ChargeResult =
  | { ok: true; chargeId: string }
  | { ok: false; code: "declined" | "unavailable" };

/** The part of a payment provider that billing needs. */
export interface Gateway {
  charge(key: string, cents: number, currency: Currency): Promise<ChargeResult>;
  refund(chargeId: string): Promise<void>;
}

const TAX_PERCENT: Record<Currency, number> = {
  EUR: 21,
  GBP: 20,
  USD: 0,
};

export class BillingError extends Error {
  constructor(
    readonly invoiceId: string,
    reason: string,
  ) {
    super(`invoice ${invoiceId}: ${reason}`);
    this.name = "BillingError";
  }
}

/** The amount due, with tax rounded once on the whole invoice. */
export const totalCents = ({ items, currency }: Invoice): number => {
  const net = items.reduce((sum, item) => sum + item.unitCents * item.quantity, 0);
  return net + Math.round((net * TAX_PERCENT[currency]) / 100);
};

/**
 * The share of a price that falls after a change of plan.
 * @throws RangeError when the period is empty.
 */
export function prorate(cents: number, start: Date, end: Date, change: Date): number {
  const length = end.getTime() - start.getTime();
  if (length <= 0) {
    throw new RangeError("the period must end after it starts");
  }
  const left = Math.min(length, Math.max(0, end.getTime() - change.getTime()));
  return Math.round((cents * left) / length);
}

/** Format an amount, or an invoice's total, for display. */
export function formatMoney(invoice: Invoice): string;
export function formatMoney(cents: number, currency: Currency): string;
export function formatMoney(value: Invoice | number, currency: Currency = "USD"): string {
  if (typeof value !== "number") {
    return formatMoney(totalCents(value), value.currency);
  }
  return new Intl.NumberFormat("en", { style: "currency", currency }).format(value / 100);
}

/** Issues invoices and collects them through a gateway. */
export class Biller {
  private readonly invoices = new Map<string, Invoice>();

  constructor(
    private readonly gateway: Gateway,
    private readonly maxAttempts = 3,
  ) {}

  /** Open an invoice with the next number. */
  issue(accountId: string, currency: Currency, items: LineItem[]): Invoice {
    const id = `INV-${String(this.invoices.size + 1).padStart(5, "0")}`;
    if (items.length === 0) {
      throw new BillingError(id, "no items");
    }
    const invoice = { id, accountId, currency, items: [...items], state: InvoiceState.Open };
    this.invoices.set(id, invoice);
    return invoice;
  }

  /**
   * Charge an open invoice, trying again while the gateway is unavailable.
   * The invoice's id is the idempotency key, so a retry cannot charge twice.
   */
  async collect(id: string): Promise<Invoice> {
    const invoice = this.find(id, InvoiceState.Open);
    for (let attempt = 1; attempt <= this.maxAttempts; attempt++) {
      const result = await this.gateway.charge(id, totalCents(invoice), invoice.currency);
      if (result.ok) {
        invoice.state = InvoiceState.Paid;
        invoice.chargeId = result.chargeId;
        return invoice;
      }
      if (result.code === "declined") {
        throw new BillingError(id, "card declined");
      }
    }
    throw new BillingError(id, `gateway unavailable after ${this.maxAttempts} attempts`);
  }

  /** Give back the whole of a paid invoice. */
  async refund(id: string): Promise<void> {
    const invoice = this.find(id, InvoiceState.Paid);
    await this.gateway.refund(invoice.chargeId!);
    invoice.state = InvoiceState.Refunded;
  }

  *outstanding(accountId: string): Generator<Invoice> {
    for (const invoice of this.invoices.values()) {
      if (invoice.accountId === accountId && invoice.state === InvoiceState.Open) {
        yield invoice;
      }
    }
  }

  private find(id: string, expected: InvoiceState): Invoice {
    const invoice = this.invoices.get(id);
    if (invoice === undefined) {
      throw new BillingError(id, "not found");
    }
    if (invoice.state !== expected) {
      throw new BillingError(id, `is ${invoice.state}, expected ${expected}`);
    }
    return invoice;
  }
}
