// Resets the rows of a table whose columns are given by a list of types.
#include <boost/mp11.hpp>

#include <tuple>

namespace table {

using namespace boost::mp11;

struct Date {
  int day;
  char calendar;
  __host__ __device__ Date() : day(719468), calendar('g') {}
};

template <class T> struct Nullable {
  [[no_unique_address]] T value{};
  bool present = false;
};

template <class T> using Cell = mp_if<std::is_arithmetic<T>, T, Nullable<T>>;
template <class Columns> using Cells = mp_transform<Cell, mp_unique<Columns>>;

template <class Columns> __global__ void clearRows(void **columns, int rows) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  mp_for_each<mp_iota<mp_size<Cells<Columns>>>>([&](auto index) {
    using Type = mp_at<Cells<Columns>, decltype(index)>;
    static_cast<Type *>(columns[index])[row] = Type();
  });
}

using Orders = mp_append<mp_list<long, double>, mp_list<Date, float, long>>;

void clearOrders(void **columns, int rows) {
  clearRows<Orders><<<(rows + 127) / 128, 128>>>(columns, rows);
}

} // namespace table
