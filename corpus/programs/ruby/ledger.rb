# frozen_string_literal: true

# Double-entry bookkeeping in whole cents.
# Run this file to print a sample trial balance.

require 'date'

module Ledger
  KINDS = %i[asset liability equity income expense].freeze

  # Raised when an entry's debits and credits differ.
  class Unbalanced < StandardError
    def initialize(memo, cents)
      super("#{memo}: out by #{Ledger.money(cents)}")
    end
  end

  # One side of an entry. Debits are positive and credits negative.
  Posting = Struct.new(:account, :cents)

  # Formats cents with thousands separators.
  #
  # @param cents [Integer]
  # @return [String] such as "-1,204.50"
  def self.money(cents)
    whole, fraction = cents.abs.divmod(100)
    grouped = whole.to_s.reverse.scan(/\d{1,3}/).join(',').reverse
    format('%s%s.%02d', cents.negative? ? '-' : '', grouped, fraction)
  end

  # A dated group of postings that must sum to zero.
  class Entry
    attr_reader :date, :memo, :postings

    def initialize(date, memo)
      @date = date
      @memo = memo
      @postings = []
    end

    def debit(account, cents)
      raise ArgumentError, 'amounts are whole cents' unless cents.is_a?(Integer)

      @postings << Posting.new(account, cents)
      self
    end

    def credit(account, cents)
      debit(account, -cents)
    end

    # Checks the entry and prevents further postings.
    def seal!
      difference = postings.sum(&:cents)
      raise Unbalanced.new(memo, difference) unless difference.zero?

      postings.freeze
      freeze
    end
  end

  # The accounts and their entries. Entries are never changed, only reversed.
  class Book
    include Enumerable

    def initialize
      @accounts = {}
      @entries = []
    end

    def open_account(name, kind:)
      raise ArgumentError, "unknown kind #{kind}" unless KINDS.include?(kind)
      raise ArgumentError, "#{name} is already open" if @accounts.key?(name)

      @accounts[name] = kind
    end

    # Records the entry that the block fills in.
    #
    # @yieldparam entry [Entry]
    # @raise [Unbalanced] and records nothing
    def post(date, memo)
      entry = Entry.new(date, memo)
      yield entry
      unknown = entry.postings.map(&:account) - @accounts.keys
      raise KeyError, "no such account: #{unknown.join(', ')}" if unknown.any?

      @entries << entry.seal!
      entry
    end

    # Cancels an entry by posting its opposite.
    def reverse(entry, on:)
      post(on, "Reversal of #{entry.memo}") do |opposite|
        entry.postings.each { |posting| opposite.credit(posting.account, posting.cents) }
      end
    end

    def each(&block)
      @entries.sort_by(&:date).each(&block)
    end

    # The sum of an account's postings, up to a date if one is given.
    def balance(account, as_of: nil)
      select { |entry| as_of.nil? || entry.date <= as_of }
        .flat_map(&:postings)
        .select { |posting| posting.account == account }
        .sum(&:cents)
    end

    def trial_balance
      rows = @accounts.map do |name, kind|
        format('%-12s %-10s %12s', name, kind, Ledger.money(balance(name)))
      end
      <<~REPORT
        Trial balance after #{count} entries
        #{rows.join("\n")}
      REPORT
    end
  end
end

if $PROGRAM_NAME == __FILE__
  book = Ledger::Book.new
  { bank: :asset, sales: :income, rent: :expense }.each do |name, kind|
    book.open_account(name, kind: kind)
  end
  day = Date.new(2026, 3, 2)
  book.post(day, 'Market stall') { |entry| entry.debit(:bank, 184_250).credit(:sales, 184_250) }
  rent = book.post(day, 'Rent') { |entry| entry.debit(:rent, 60_000).credit(:bank, 60_000) }
  book.reverse(rent, on: day + 1)
  puts book.trial_balance
end
