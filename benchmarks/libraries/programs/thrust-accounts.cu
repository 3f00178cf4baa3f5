// Opens accounts on the device, with the house's terms or the promotional ones.
#include <thrust/device_ptr.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/uninitialized_copy.h>

namespace bank {

struct Rate {
  int basisPoints;
  char period;
  __host__ __device__ constexpr Rate() : basisPoints(125), period('y') {}
};

struct Terms {
  [[no_unique_address]] Rate rate;
  char tier = 1;
};

__device__ Terms promotion{};

struct Account {
  long long balance;
  int number;
  Terms terms;

  __device__ Account(int given) : balance(0), number(given) {
    constexpr Terms house{};
    terms = house;
    if (given % 100 == 0) terms = promotion;
  }
};

void openAccounts(Account *storage, int firstNumber, int count) {
  thrust::counting_iterator<int> numbers(firstNumber);
  thrust::uninitialized_copy(numbers, numbers + count, thrust::device_pointer_cast(storage));
}

} // namespace bank
