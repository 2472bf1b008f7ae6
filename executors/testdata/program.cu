// A whole program, with host code.
#include <iostream>
#include <vector>
#include "twins.cu"

int main()
{
    std::vector<float> data(256);
    reverse<float, 1><<<1, 256, 1024>>>(nullptr, nullptr, 0, 0);
    std::cout << data.size();
}
