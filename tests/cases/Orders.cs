using System.Linq;

namespace Shop.Orders
{
    public class Basket
    {
        public int Count { get; private set; }

        /// <summary>Adds a line.</summary>
        [Obsolete("use Put")]
        public async Task<int> Add(string sku, int units = 1)
        {
            var path = @"C:\stock\" + sku + "}";
            if (units > 0) { Count += await Stock.Reserve(path, units); }
            return Count;
        }
    }
}
