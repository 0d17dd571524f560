// Prints what the runtime reads from a file of device code.

#include "runtime/support/DeviceCode.h"

#include <fstream>
#include <iostream>
#include <iterator>

int main(int, char **Arguments) {
  std::ifstream File(Arguments[1]);
  const std::string Image(std::istreambuf_iterator<char>(File), {});
  const umguard::DeviceStorage Found = umguard::storageOf(Image.data(), Image.size()).value();
  for (const umguard::DeviceVariable &Each : Found.Variables)
    std::cout << (Each.Constant ? "constant " : "global ") << Each.Name << '\n';
  if (Found.UsesHeap)
    std::cout << "heap\n";
  for (const unsigned Device : {86, 90})
    if (umguard::ptxOf(Image.data(), Device, Image.size()).find(".entry run") != std::string::npos)
      std::cout << "ptx for " << Device << '\n';
}
