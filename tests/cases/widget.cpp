#include <string>

namespace ui {

class API Widget : public Node {
 public:
  explicit Widget(std::string name) : name_(std::move(name)) {
    registry().insert(name_, this);
  }
  virtual void paint(Canvas& canvas) const;
  bool operator==(const Widget& other) const {
    return name_ == other.name_ && depth() == other.depth();
  }

 private:
  std::string name_;
};

void Widget::paint(Canvas& canvas) const {
  auto draw = [&](int offset) { canvas.text(name_, offset); };
  draw(depth() * 2);
}

}  // namespace ui
