//> using scala 3
package shop.ledger

import scala.collection.mutable

/** Keeps the entries of one account.
  * Entries are never removed.
  */
class Ledger(val owner: String) extends Book {
  private val entries = mutable.Buffer.empty[Entry]
  type Amount = BigDecimal

  // Rounded once, at the end.
  def total(kind: Kind, rate: Amount = 1): Amount = {
    def wanted(entry: Entry): Boolean = {
      val isOpen = entry.settledAt.isEmpty
      isOpen && entry.kind == kind
    }
    val chosen = entries.filter(wanted).map(_.amount)
    (chosen.sum * rate).setScale(2, BigDecimal.RoundingMode.HALF_EVEN)
  }

  def size: Int = entries.size

  def describe(entry: Entry): String = entry match {
    case Entry(Kind.Debit, amount, _) => s"$owner paid $amount"
    case Entry(Kind.Credit, amount, _) => s"$owner was paid $amount"
  }
}

object Ledger {
  val opening = new Template {
    val currency = Currency.getInstance("EUR")
    val balance = BigDecimal(0).setScale(2)
  }
}
