require "ledger"

module Books
  # Keeps postings.
  # They are never deleted.
  class Ledger < Base
    attr_reader :postings

    def self.open(path, strict: true)
      postings = File.readlines(path).map { |line| Posting.parse(line) }
      new(postings, strict: strict)
    end

    def empty?
      @postings.none? { |posting| posting.cents.positive? }
    end
  end
end

describe "Ledger" do
  it "starts empty" do
    ledger = Books::Ledger.open("/dev/null")
    expect(ledger).to be_empty
  end
end
